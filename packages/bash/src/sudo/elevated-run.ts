import type { CommandRequest, Containment, Elevation } from "@shell-next/core/driver";
import { toError } from "@shell-next/core/internal";
import { call } from "../protocol/routines.js";
import type { Shell } from "../session/shell.js";
import type { ShellState } from "../state/model.js";
import { parseState } from "../state/parse.js";
import { invoke, needsLoader } from "./invocation.js";
import { Launcher, type LaunchSite } from "./launcher.js";
import { Negotiation } from "./negotiation.js";
import { buildPayload } from "./payload.js";
import { type Steps, TO_HOST } from "./steps.js";
import { ElevatedStop } from "./stop.js";
import { StraySearch } from "./strays.js";
import { Sudo } from "./sudo.js";
import { type Surroundings, survey } from "./surroundings.js";

/** What the host's side of an elevated command works with. */
export interface RunSite extends Pick<LaunchSite, "gate" | "flush"> {
  readonly request: CommandRequest;
  readonly shell: Shell;
  readonly steps: Steps;
  /** Is called just before each try, with what the command must read before the caller's input. */
  starting(isGranted: boolean, payload: Uint8Array | undefined): void;
}

/** The host's side of an elevated command: it sends the shell each step, and stops what sudo runs. */
export class ElevatedRun {
  readonly #site: RunSite;
  readonly #sudo: Sudo;
  readonly #launcher: Launcher;
  readonly #negotiation: Negotiation;
  #surroundings: Surroundings | undefined;
  #payload: Uint8Array | undefined;
  #stop: ElevatedStop | undefined;

  /**
   * Sends nothing yet.
   *
   * @param site - The command.
   */
  constructor(site: RunSite) {
    const { request, steps, gate, flush } = site;
    const { machine } = site.shell.interpreter.enclosure;
    const { targetIdentity, password } = request.elevation as Elevation;
    this.#site = site;
    this.#sudo = new Sudo(steps, machine, targetIdentity);
    this.#launcher = new Launcher({
      sudo: this.#sudo,
      machine,
      gate,
      flush,
      hasTerminal: request.terminal !== undefined,
      starting: (isGranted) => site.starting(isGranted, this.#payload),
    });
    this.#negotiation = new Negotiation(this.#sudo, this.#launcher, password);
  }

  /** Whether sudo has been given the command, and has not been seen to refuse it. */
  get hasStarted(): boolean {
    return this.#launcher.running !== undefined;
  }

  /**
   * Authenticates if need be, and runs the command.
   *
   * @returns Its status.
   * @throws {ShellError} When it did not run.
   */
  async run(): Promise<number> {
    const { request, steps, shell } = this.#site;
    const { enclosure } = shell.interpreter;
    const surroundings = await survey(steps, request.cwd);
    const { bash, mark, now, enter, closedFolder } = surroundings;
    this.#surroundings = surroundings;
    this.#sudo.setup = enter + StraySearch.of(enclosure, now).tagging;
    if (needsLoader(request)) {
      const state = request.command.kind === "script" ? await this.#readState() : undefined;
      this.#payload = buildPayload(request, mark, state, enclosure.machine.environment);
    }
    return this.#negotiation.run(invoke(request, bash, closedFolder));
  }

  /**
   * Ends a sudo that is asking for a password, in a way that PAM does not count against the user.
   *
   * @returns Resolves once it has been killed, if there is one.
   */
  abandon(): Promise<void> {
    return this.#sudo.abandon();
  }

  /**
   * Asks a command that has started to end.
   *
   * @param graceMs - How long it has.
   * @returns Whether a check found its processes gone in time.
   */
  async stop(graceMs: number): Promise<Containment> {
    const { enclosure } = this.#site.shell.interpreter;
    const { mark, now } = this.#surroundings as Surroundings;
    const running = this.#launcher.running as NonNullable<Launcher["running"]>;
    this.#stop = new ElevatedStop(enclosure.machine, running, mark, (signal, pids) =>
      this.#killAsTarget(signal, pids),
    );
    try {
      if (!(await this.#stop.run(graceMs))) return { contained: false };
      const errors = await StraySearch.of(enclosure, now).doubts(now);
      return { contained: errors.length === 0, errors };
    } catch (error) {
      return { contained: false, errors: [toError(error)] };
    }
  }

  /** Has a stop that is under way kill the command, as far as sudoers allows. */
  force(): void {
    this.#stop?.force();
  }

  /**
   * Has the shell write out its state, through the steps' own pipe.
   *
   * @returns The state.
   */
  async #readState(): Promise<ShellState> {
    const { steps, shell } = this.#site;
    const { text } = await steps.run(`(${call("sn_write_state")}) ${TO_HOST}`);
    return shell.context.asScriptsSee(parseState(Buffer.from(text, "latin1")));
  }

  /**
   * Signals processes through sudo: with `kill`, or else with Bash's, whichever sudoers allows.
   *
   * @param signal - The signal.
   * @param pids - The processes.
   */
  async #killAsTarget(signal: NodeJS.Signals, pids: readonly number[]): Promise<void> {
    const { bash } = this.#surroundings as Surroundings;
    const kill = `kill -s ${signal.slice("SIG".length)} ${pids.join(" ")}`;
    for (const words of [kill, `${bash} -c '${kill}'`]) {
      const reply = await this.#sudo.ask(`-- ${words}`, this.#negotiation.repeatPassword());
      if (reply.code === 0 || reply.text.includes("No such process")) return;
    }
  }
}
