import { type SessionCapabilities, SessionStartupError, SessionStateError } from "@shell-next/core";
import type {
  CommandObserver,
  CommandRequest,
  Driver,
  DriverCommand,
  DriverContext,
  DriverShutdown,
} from "@shell-next/core/driver";
import type { Reply } from "../recording/format.js";
import type { ScenarioState } from "../scenario/scenario-state.js";
import { MockCommand } from "./mock-command.js";
import { ShellState } from "./shell-state.js";

/** One shell that exists only in memory. */
export class MockDriver implements Driver {
  readonly scenario: ScenarioState;
  readonly session: number;
  readonly capabilities: SessionCapabilities;
  readonly context: DriverContext;
  readonly state: ShellState;
  /** Whether a password has been accepted, so that none is asked for again. */
  authenticated = false;
  /** False once a command's processes could not be shown to be gone. */
  contained = true;
  readonly #missing: readonly string[];

  /**
   * Starts from the host's folder and environment, or the scenario's stand-ins, as a real shell would.
   *
   * @param scenario - The scenario.
   * @param session - The session's number.
   * @param capabilities - Those of the backend that it stands in for.
   * @param context - What the session was configured with.
   * @throws {SessionStartupError} When the first folder is missing, or a recorded opening failed.
   */
  constructor(
    scenario: ScenarioState,
    session: number,
    capabilities: SessionCapabilities,
    context: DriverContext,
  ) {
    const { cwd = process.cwd(), env = process.env, missingFolders = [] } = scenario.options;
    this.scenario = scenario;
    this.session = session;
    this.capabilities = capabilities;
    this.context = context;
    this.state = new ShellState(process.cwd(), capabilities.caseInsensitiveEnvironment);
    this.state.cwd = this.state.resolve(cwd);
    this.#missing = missingFolders.map((folder) => this.state.resolve(folder));
    this.#replay("open");
    if (context.inheritEnv) this.state.update(env);
    this.state.update(context.env);
    this.enter(this.state, context.cwd ?? ".", SessionStartupError);
    scenario.openDrivers++;
  }

  /**
   * Changes the folder of a state.
   *
   * @param state - The session's state, or a command's.
   * @param path - The folder.
   * @param Failure - The kind of error for a missing one.
   * @throws {ShellError} Of that kind, when the scenario lists the folder as missing.
   */
  enter(state: ShellState, path: string, Failure: new (message: string) => Error): void {
    const folder = state.resolve(path);
    const within = (missing: string): boolean =>
      folder.startsWith(missing) && /^([\\/]|$)/.test(folder.slice(missing.length));
    if (this.#missing.some(within))
      throw new Failure(`the folder ${this.scenario.secrets.mask(folder)} does not exist`);
    state.cwd = folder;
  }

  /**
   * Makes the object for one command.
   *
   * @param request - The command.
   * @param observer - Where it reports.
   * @returns The object.
   */
  createCommand(request: CommandRequest, observer: CommandObserver): DriverCommand {
    return new MockCommand(this, request, observer);
  }

  /**
   * Changes folder.
   *
   * @param path - The folder.
   * @returns A promise that rejects when it is missing.
   */
  async chdir(path: string): Promise<void> {
    this.#replay("chdir", path);
    this.enter(this.state, path, SessionStateError);
  }

  /**
   * Sets or removes a variable.
   *
   * @param name - Its name.
   * @param value - Its value, or undefined to remove it.
   * @returns A promise for when that is done.
   */
  async setEnv(name: string, value: string | undefined): Promise<void> {
    this.#replay("setEnv", name);
    this.state.update({ [name]: value });
  }

  /**
   * Reads the folder.
   *
   * @returns The recorded answer, or else the one in memory.
   */
  async getCwd(): Promise<string> {
    this.state.cwd = this.#replay("getCwd")?.value ?? this.state.cwd;
    return this.state.cwd;
  }

  /**
   * Reads a variable.
   *
   * @param name - Its name.
   * @returns The recorded answer, or else the one in memory.
   */
  async getEnv(name: string): Promise<string | undefined> {
    const reply = this.#replay("getEnv", name);
    return reply ? reply.value : this.state.get(name);
  }

  /**
   * Reads all variables.
   *
   * @returns Those in memory, with any recorded changes.
   */
  async getEnvironment(): Promise<Record<string, string>> {
    const { set = {}, unset = [] } = this.#replay("getEnvironment") ?? {};
    this.state.update({ ...Object.fromEntries(unset.map((name) => [name, undefined])), ...set });
    return this.state.env;
  }

  /**
   * Answers.
   *
   * @returns A promise that rejects only where a recorded ping did.
   */
  async ping(): Promise<void> {
    this.#replay("ping");
  }

  /**
   * Ends the shell. The frontend has released its commands, and there is nothing else to end.
   *
   * @returns The report.
   */
  async close(): Promise<DriverShutdown> {
    this.scenario.openDrivers--;
    return { forced: false, contained: this.contained };
  }

  /**
   * Takes the next recorded reply to an operation.
   *
   * @param call - The operation.
   * @param argument - Its path or name.
   * @returns The reply, if the scenario has one.
   */
  #replay(call: Reply["call"], argument?: string): Reply | undefined {
    return this.scenario.replies.take(
      this.session,
      call,
      argument && this.scenario.secrets.mask(argument),
    );
  }
}
