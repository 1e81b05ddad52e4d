import { SessionBrokenError } from "@shell-next/core";
import type {
  Awaitable,
  CommandExit,
  CommandObserver,
  CommandRequest,
  Containment,
} from "@shell-next/core/driver";
import { phrase } from "@shell-next/core/internal";
import type { ProcessScope } from "@shell-next/core/platform";
import {
  type DialectCommand,
  endLeftovers,
  escalate,
  type Interpreter,
  PipeTransport,
  type PosixScope,
  type StreamPaths,
  TerminalTransport,
  type Transport,
} from "@shell-next/native";
import { ask, type Reply } from "../session/protocol.js";
import type { CommandProcesses, System } from "../system/system.js";
import { barredPrograms } from "../template/unescaped-programs.js";
import { encodeRequest } from "./request.js";
import { codeOf } from "./saved-text.js";
import { readExit } from "./status.js";
import { ScriptTransport } from "./transport.js";

/** One script or program, from its request to the host until its processes are accounted for. */
export class PowerShellCommand implements DialectCommand {
  readonly transport: Transport;
  job: ProcessScope | undefined;
  readonly #interpreter: Interpreter;
  readonly #system: System;
  readonly #request: CommandRequest;
  readonly #observer: CommandObserver;
  #payload: readonly string[] = [];
  #processes!: CommandProcesses;
  #id = 0;
  #over = false;
  #stopping: Promise<Containment> | undefined;

  /**
   * Chooses the transport.
   *
   * @param interpreter - The host's process.
   * @param system - What differs between operating systems.
   * @param request - The command.
   * @param observer - Hears of its output.
   */
  constructor(
    interpreter: Interpreter,
    system: System,
    request: CommandRequest,
    observer: CommandObserver,
  ) {
    this.#interpreter = interpreter;
    this.#system = system;
    this.#request = request;
    this.#observer = observer;
    if (request.terminal) {
      this.transport = new TerminalTransport(request.terminal, request.stdin, observer);
    } else if (request.command.kind === "script") {
      this.transport = new ScriptTransport(interpreter, request, observer);
    } else {
      this.transport = new PipeTransport(interpreter.enclosure, request, observer);
    }
  }

  /**
   * Works out what the host is to run.
   *
   * @returns A promise, if the program has to be looked for first.
   */
  prepare(): Awaitable<void> {
    const { command } = this.#request;
    this.#processes = this.#system.watch(this.#interpreter);
    const words =
      command.kind === "script"
        ? [codeOf(command), barredPrograms(command)]
        : this.#system.planProgram(this.#interpreter, command, this.#request);
    const keep = (planned: readonly string[]): void => {
      this.#payload = planned;
    };
    return words instanceof Promise ? words.then(keep) : keep(words);
  }

  /**
   * Runs the command.
   *
   * @param paths - Its pipes.
   * @returns How it ended.
   */
  async execute(paths: StreamPaths): Promise<CommandExit> {
    const watch = this.#processes;
    const reply: Reply = await ask(
      this.#interpreter,
      encodeRequest(this.#request, watch.mark, paths, this.#payload),
      (id) => (this.#id = id),
      (pid) => this.#started(watch, pid),
    ).finally(() => (this.#over = true));
    const exit = readExit(reply);
    if (this.#stopping) return { ...exit, containment: await this.#stopping };
    const { background, isolated, guarded } = this.#request;
    if (!background && !isolated && !guarded) return exit;
    return { ...exit, stopLeftovers: (graceMs) => this.#stopLeftovers(graceMs) };
  }

  /**
   * Stops the pipeline, and then its processes.
   *
   * @param graceMs - How long they have.
   * @returns A promise that resolves once the request to stop has been sent.
   */
  softStop(graceMs: number): Promise<void> {
    const isScript = this.#request.command.kind === "script";
    // As it stops a pipeline, PowerShell closes each program's input, and one that ran on would act on that.
    const frozen = Promise.resolve().then(() => isScript && this.#processes.scope.freeze());
    this.#stopping = frozen
      .then(() => this.#stop(graceMs))
      .catch((error) => ({ contained: false, errors: [error] }));
    return Promise.allSettled([frozen]).then(() => {});
  }

  /**
   * Signals the command's programs.
   *
   * @param name - The signal.
   * @returns A promise that resolves once it is sent.
   */
  signal(name: NodeJS.Signals): Promise<void> {
    // The capability is there only on POSIX.
    return ((this.job ?? this.#processes.scope) as PosixScope).signalPrograms(name);
  }

  /**
   * Kills the command's processes, and for a script the host too.
   *
   * @returns What a check then found.
   */
  kill(): Promise<Containment> {
    const { scope } = this.#processes;
    return this.#request.command.kind === "script" ? scope.killWithInterpreter() : scope.kill();
  }

  /**
   * Gives the exit code of a host that has ended its sign, as .NET does for a program's.
   *
   * @param exit - The loss.
   * @returns What to report.
   */
  lost(exit: CommandExit): CommandExit {
    const { code } = exit.status;
    return { ...exit, status: { code: code && code | 0 } };
  }

  /**
   * Hears that a background job runs, or that a command has its terminal.
   *
   * @param watch - The command's processes.
   * @param pid - The first of them.
   */
  #started(watch: CommandProcesses, pid: number): void {
    if (this.transport instanceof TerminalTransport) this.transport.start();
    if (!this.#request.background) return;
    this.job = watch.setApart(pid);
    this.#observer.detached();
  }

  /**
   * Ends the processes that outlived the command.
   *
   * @param graceMs - How long they have.
   * @returns Whether a check found them gone.
   */
  #stopLeftovers(graceMs: number): Promise<Containment> {
    const scope = this.job ?? this.#processes.scope;
    const signal = async (name: "SIGINT" | "SIGTERM"): Promise<void> =>
      void (await this.#system.interrupt(scope, name));
    return endLeftovers(
      { signal, isEmpty: () => scope.isEmpty(), kill: scope.kill.bind(scope) },
      graceMs,
    );
  }

  /**
   * Ends the command.
   *
   * @param graceMs - How long it has.
   * @returns Whether a check found its processes gone.
   */
  async #stop(graceMs: number): Promise<Containment> {
    const { command, isolated } = this.#request;
    // Were a program ended before the host confirms this, the script would go on to its next line.
    await ask(this.#interpreter, ["stop", String(this.#id)]);
    // A job that was still starting is set apart meanwhile.
    const scope = (): ProcessScope => this.job ?? this.#processes.scope;
    let lastKill: Containment | undefined;
    const signal = async (name: "SIGINT" | "SIGTERM"): Promise<void> => {
      lastKill = await this.#system.interrupt(scope(), name);
      // A script that is still running after half the grace period is stuck in a .NET call.
      if (
        isolated &&
        name === "SIGTERM" &&
        command.kind === "script" &&
        (await scope().isEmpty())
      ) {
        this.#interpreter.abandon(new SessionBrokenError(phrase`the script did not stop`));
      }
    };
    const isEmpty = (): Promise<boolean> => scope().isEmpty();
    const containment = await escalate({ signal, isEmpty }, graceMs, () => this.#over);
    return lastKill ?? containment;
  }
}
