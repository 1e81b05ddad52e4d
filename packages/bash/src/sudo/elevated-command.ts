import type { SignalName, StreamName } from "@shell-next/core";
import type {
  Awaitable,
  CommandExit,
  CommandObserver,
  CommandRequest,
  Containment,
} from "@shell-next/core/driver";
import type { DialectCommand, StreamPaths } from "@shell-next/native";
import type { BashCommand } from "../command/command.js";
import { placeCommand } from "../command/placement.js";
import type { BashSession } from "../session/session.js";
import { ElevatedRun } from "./elevated-run.js";
import { HeldInput } from "./held-input.js";
import { needsLoader } from "./invocation.js";
import { OutputGate } from "./output-gate.js";
import { Steps } from "./steps.js";

/**
 * A command that runs through sudo. To the shell it is an ordinary command that serves `Steps`, while
 * an `ElevatedRun` on the host decides what each step is.
 */
export class ElevatedCommand implements DialectCommand {
  readonly transport: HeldInput;
  readonly #inner: BashCommand;
  readonly #observer: CommandObserver;
  readonly #steps: Steps;
  readonly #gate: OutputGate;
  readonly #run: ElevatedRun;
  /** Whether a stop is this command's to carry out. In a terminal, hanging up ends what sudo leaves. */
  #ownsStop: boolean;
  #stopping: Promise<Containment> | undefined;

  /**
   * Opens nothing until `prepare`.
   *
   * @param session - The session.
   * @param request - The command, which asks for elevation.
   * @param observer - Hears how it goes.
   */
  constructor(session: BashSession, request: CommandRequest, observer: CommandObserver) {
    const steps = new Steps(session.enclosure.machine);
    const gate = new OutputGate(observer, request.streams.at(-1) as StreamName);
    const stdin = request.stdin || needsLoader(request);
    const gated: CommandObserver = {
      output: (stream, data) => gate.output(stream, data),
      ended(...report) {
        gate.open();
        observer.ended(...report);
      },
      authenticated: observer.authenticated,
      detached: () => void this.transport.started.then((flows) => flows && observer.detached()),
      lateOutput: (stream, data) => observer.lateOutput(stream, data),
    };
    const loop = { ...request, cwd: undefined, env: undefined, stdin };
    this.#inner = placeCommand(session, loop, gated, steps);
    const { transport } = this.#inner;
    this.#observer = observer;
    this.#steps = steps;
    this.#gate = gate;
    this.#ownsStop = request.terminal === undefined;
    this.transport = new HeldInput(transport, request.stdin);
    this.#run = new ElevatedRun({
      request,
      shell: session.shell,
      steps,
      gate,
      starting: (isGranted, payload) => {
        if (isGranted) observer.authenticated();
        this.transport.start(payload);
      },
      flush: async () => transport.flush?.(),
    });
  }

  /** A background job's processes. */
  get job(): DialectCommand["job"] {
    return this.#inner.job;
  }

  /**
   * Opens the pipes that the steps go through.
   *
   * @returns Resolves once they are open.
   */
  prepare(): Awaitable<void> {
    return this.#inner.prepare();
  }

  /**
   * Authenticates if need be, and runs the command.
   *
   * @param paths - Its streams.
   * @returns How it ended, or why it never ran.
   */
  async execute(paths: StreamPaths): Promise<CommandExit> {
    const steps = this.#steps;
    const running = this.#run.run().finally(async () => {
      this.#ownsStop = false;
      // A stop may need more steps, to end what sudo left behind.
      await this.#stopping;
      steps.close();
    });
    const [ended, [outcome]] = await Promise.all([
      this.#inner.execute(paths).finally(() => steps.release()),
      Promise.allSettled([running]),
    ]);
    const exit = this.#stopping ? { ...ended, containment: await this.#stopping } : ended;
    this.#gate.open();
    if (outcome.status === "fulfilled") {
      this.#observer.authenticated();
      return { ...exit, status: { code: outcome.value } };
    }
    if (this.#run.hasStarted) return exit;
    const failure = steps.wasInterrupted ? {} : { startupError: outcome.reason };
    return { ...exit, ...failure, status: { code: null } };
  }

  /**
   * Asks the command to end or, if sudo has not been given it, starts no further step.
   *
   * @param graceMs - How long it has.
   */
  softStop(graceMs: number): void {
    if (this.#ownsStop && this.#run.hasStarted) {
      this.#stopping ??= this.#run.stop(graceMs);
      return;
    }
    this.#steps.close();
    void this.#run.abandon().then(() => this.#inner.softStop(graceMs));
  }

  /** Kills the command through sudo, which needs the shell's ticket and so the shell. */
  async beforeForce(): Promise<void> {
    this.#run.force();
    await this.#stopping;
  }

  /**
   * Kills a guarded command, and keeps the session.
   *
   * @returns What a check then found, or undefined if the command is not guarded.
   */
  killAlone(): Promise<Containment> | undefined {
    return this.#inner.killAlone();
  }

  /** Turns the command into a job. */
  async detach(): Promise<void> {
    await this.#inner.detach();
  }

  /**
   * Signals sudo, which passes the signal on.
   *
   * @param name - The signal.
   */
  async signal(name: SignalName): Promise<void> {
    await this.#inner.signal(name);
  }

  /**
   * Ends a stop that is under way, since no step can follow without the shell.
   *
   * @param exit - The loss.
   * @returns The loss, and what became of the command's processes.
   */
  async lost(exit: CommandExit): Promise<CommandExit> {
    this.#ownsStop = false;
    await this.#steps.release();
    await this.beforeForce();
    return this.#inner.lost(exit);
  }

  /**
   * Frees the pipes.
   *
   * @returns Resolves once they are free.
   */
  release(): Awaitable<void> {
    return this.#inner.release();
  }
}
