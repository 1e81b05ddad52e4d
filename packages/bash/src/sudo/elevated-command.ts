import { setImmediate } from "node:timers/promises";
import type { StreamName } from "@shell-next/core";
import type {
  CommandExit,
  CommandObserver,
  CommandRequest,
  Containment,
  Elevation,
} from "@shell-next/core/driver";
import { type DialectCommand, type StreamPaths, TerminalTransport } from "@shell-next/native";
import type { BashCommand } from "../command/command.js";
import { placeCommand } from "../command/placement.js";
import type { BashSession } from "../session/session.js";
import { HeldInput } from "./held-input.js";
import { invoke } from "./invocation.js";
import { type Negotiation, negotiate } from "./negotiation.js";
import { OutputGate } from "./output-gate.js";
import { Steps } from "./steps.js";

/** A command that runs through sudo, after an authentication phase if it needs one. */
export class ElevatedCommand implements DialectCommand {
  readonly transport: HeldInput;
  readonly #inner: BashCommand;
  readonly #observer: CommandObserver;
  readonly #negotiation: Negotiation;
  #body = "";

  /**
   * Does no I/O.
   *
   * @param session - The session.
   * @param request - The command, which asks for elevation.
   * @param observer - Hears how it goes.
   */
  constructor(session: BashSession, request: CommandRequest, observer: CommandObserver) {
    const elevation = request.elevation as Elevation;
    const invocation = invoke(request, elevation);
    const gate = new OutputGate(observer, request.streams.at(-1) as StreamName);
    const stdin = request.stdin || invocation.prelude !== undefined;
    const inner = placeCommand(
      session,
      { ...request, env: undefined, stdin },
      {
        output: (stream, data) => gate.output(stream, data),
        ended(...report) {
          gate.open();
          observer.ended(...report);
        },
        authenticated: observer.authenticated,
        detached: () => void this.transport.started.then((flows) => flows && observer.detached()),
        lateOutput: (stream: StreamName, data: Uint8Array) => observer.lateOutput(stream, data),
      },
      {
        code: (_, enter) => {
          this.#negotiation.steps.enter = enter;
          return this.#body;
        },
      },
    );
    const { transport } = inner;
    this.#inner = inner;
    this.#observer = observer;
    this.transport = new HeldInput(transport, invocation.prelude, request.stdin);
    this.#negotiation = {
      steps: new Steps(),
      enclosure: session.enclosure,
      invocation,
      elevation,
      gate,
      hasStarted: false,
      starting: (granted) => {
        if (granted) observer.authenticated();
        this.transport.start();
      },
      // A pipe that was written before the status is read in the same turn of the event loop.
      flush: () => (transport instanceof TerminalTransport ? transport.flush() : setImmediate()),
    };
  }

  /** A background job's processes. */
  get job(): DialectCommand["job"] {
    return this.#inner.job;
  }

  /** Opens the pipes that the steps go through. */
  async prepare(): Promise<void> {
    await this.#inner.prepare();
    this.#body = await this.#negotiation.steps.open(this.#negotiation.enclosure);
  }

  /**
   * Authenticates if need be, and runs the command.
   *
   * @param paths - Its streams.
   * @returns How it ended, or why it never ran.
   */
  async execute(paths: StreamPaths): Promise<CommandExit> {
    const negotiation = this.#negotiation;
    const { steps, gate } = negotiation;
    const [exit, [outcome]] = await Promise.all([
      this.#inner.execute(paths).finally(() => steps.release()),
      Promise.allSettled([negotiate(negotiation).finally(() => steps.close())]),
    ]);
    gate.open();
    if (exit.startupError) return exit;
    if (outcome.status === "fulfilled") {
      this.#observer.authenticated();
      return { ...exit, status: { code: outcome.value } };
    }
    if (negotiation.hasStarted) return exit;
    const failure = steps.wasInterrupted ? {} : { startupError: outcome.reason };
    return { ...exit, ...failure, status: { code: null } };
  }

  /**
   * Starts no further step, and asks sudo to end, which passes that on to the command.
   *
   * @param graceMs - How long they have.
   */
  softStop(graceMs: number): void {
    this.#negotiation.steps.close();
    this.#inner.softStop(graceMs);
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
  async signal(name: NodeJS.Signals): Promise<void> {
    await this.#inner.signal(name);
  }

  /**
   * Lets a stop that is under way finish without the shell.
   *
   * @param exit - The loss.
   * @returns The loss, and what became of the command's processes.
   */
  lost(exit: CommandExit): Promise<CommandExit> {
    return this.#inner.lost(exit);
  }

  /** Frees the pipes. */
  async release(): Promise<void> {
    await this.#negotiation.steps.release();
    await this.#inner.release();
  }
}
