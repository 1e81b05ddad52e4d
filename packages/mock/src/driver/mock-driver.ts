import { type SessionCapabilities, SessionStateError } from "@shell-next/core";
import type {
  CommandObserver,
  CommandRequest,
  Driver,
  DriverCommand,
  DriverContext,
  DriverShutdown,
} from "@shell-next/core/driver";
import type { Reply } from "../recording/format.js";
import { type Hints, hintsOf } from "../recording/hints.js";
import { writeCheckpoint } from "./checkpoint.js";
import { MockCommand } from "./mock-command.js";
import type { MockShell } from "./mock-shell.js";

/** The driver of one shell that exists only in memory. */
export class MockDriver implements Driver {
  readonly capabilities: Partial<SessionCapabilities>;
  readonly #shell: MockShell;

  /**
   * Counts as open from now on.
   *
   * @param shell - The shell.
   * @param context - What the session was configured with.
   * @throws {SessionStartupError} When a recorded opening failed.
   */
  constructor(shell: MockShell, context: DriverContext) {
    this.#shell = shell;
    const { lacks = [] } = this.#replay("open", "", hintsOf(context)) ?? {};
    this.capabilities = Object.fromEntries(lacks.map((name) => [name, false]));
    shell.scenario.openDrivers++;
  }

  /**
   * Makes the object for one command.
   *
   * @param request - The command.
   * @param observer - Where it reports.
   * @returns The object.
   */
  createCommand(request: CommandRequest, observer: CommandObserver): DriverCommand {
    return new MockCommand(this.#shell, request, observer);
  }

  /**
   * Changes folder.
   *
   * @param path - The folder.
   * @returns A promise that rejects when it is missing.
   */
  async chdir(path: string): Promise<void> {
    this.#replay("chdir", path);
    this.#shell.enter(this.#shell.state, path, SessionStateError);
  }

  /**
   * Sets or removes a variable.
   *
   * @param name - Its name.
   * @param value - Its value, or undefined to remove it.
   * @returns A promise for when that is done.
   */
  async setEnv(name: string, value: string | undefined): Promise<void> {
    this.#replay("setEnv", name, hintsOf({ env: { [name]: value } }));
    this.#shell.state.update({ [name]: value });
  }

  /**
   * Reads the folder.
   *
   * @returns The recorded answer, or else the one in memory.
   */
  async getCwd(): Promise<string> {
    this.#shell.state.cwd = this.#replay("getCwd")?.value ?? this.#shell.state.cwd;
    return this.#shell.state.cwd;
  }

  /**
   * Reads a variable.
   *
   * @param name - Its name.
   * @returns The recorded answer, or else the one in memory.
   */
  async getEnv(name: string): Promise<string | undefined> {
    const reply = this.#replay("getEnv", name);
    return reply ? reply.value : this.#shell.state.get(name);
  }

  /**
   * Reads all variables.
   *
   * @returns Those in memory, with any recorded changes.
   */
  async getEnvironment(): Promise<Record<string, string>> {
    const { set = {}, unset = [] } = this.#replay("getEnvironment") ?? {};
    this.#shell.state.update({
      ...Object.fromEntries(unset.map((name) => [name, undefined])),
      ...set,
    });
    return this.#shell.state.env;
  }

  /**
   * Shows that the shell is alive.
   *
   * @returns A promise that rejects only where a recorded ping did.
   */
  async ping(): Promise<void> {
    this.#replay("ping");
  }

  /**
   * Copies the state.
   *
   * @returns The folder and variables in memory.
   */
  async checkpoint(): Promise<unknown> {
    this.#replay("checkpoint");
    return writeCheckpoint(this.#shell.state);
  }

  /**
   * Ends the shell. The frontend has released its commands, so only late output is left to end.
   *
   * @returns The report.
   */
  async close(): Promise<DriverShutdown> {
    for (const writer of this.#shell.lateWriters) writer.cancel();
    this.#shell.scenario.openDrivers--;
    return { forced: false, contained: this.#shell.contained };
  }

  /**
   * Takes the next recorded reply to an operation.
   *
   * @param call - The operation.
   * @param argument - Its path or name.
   * @param hints - What else the app gave.
   * @returns The reply with its placeholders filled in, if the scenario has one.
   */
  #replay(call: Reply["call"], argument: string = "", hints: Hints = {}): Reply | undefined {
    const { scenario, session } = this.#shell;
    const reply = scenario.replies.take(session, call, scenario.secrets.mask(argument), hints);
    return (
      reply && {
        ...reply,
        value: reply.value && session.bindings.fill(reply.value),
        set: reply.set && session.bindings.fillEnvironment(reply.set),
      }
    );
  }
}
