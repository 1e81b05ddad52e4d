import type { TerminalSize } from "@shell-next/core";
import type { Awaitable, CommandExit, Containment, DriverCommand } from "@shell-next/core/driver";
import type { DialectCommand } from "../dialect/dialect.js";
import type { StreamPaths, Transport } from "../dialect/transport.js";
import type { Loss } from "./interpreter-process.js";
import type { MainInterpreter } from "./main-interpreter.js";
import type { RunningCommands } from "./running-commands.js";

/** What a command needs of its driver. */
export interface CommandHost {
  readonly main: MainInterpreter;
  /** The commands that are to hear of the interpreter's end. */
  readonly running: RunningCommands<NativeCommand>;
}

/**
 * Goes on from a value, without a promise unless it is one.
 *
 * @param value - The result of a step.
 * @param next - The step after it.
 * @returns The result of that.
 */
function after<Value>(
  value: Awaitable<Value>,
  next: (value: Value) => Awaitable<void>,
): Awaitable<void> {
  return value instanceof Promise ? value.then(next) : next(value);
}

/** One command: its language's part, its transport, and what the interpreter's end means for it. */
export class NativeCommand implements DriverCommand {
  readonly #host: CommandHost;
  readonly #command: DialectCommand;
  readonly #transport: Transport;
  #paths: StreamPaths | undefined;
  #preparing: Awaitable<void> = undefined;
  /** Pending while output that the command's status has overtaken is on its way. */
  #finishing: Awaitable<void> = undefined;
  #settle: ((exit: Awaitable<CommandExit>) => void) | undefined;

  /**
   * Opens nothing until `prepare`.
   *
   * @param host - The driver.
   * @param command - The language's part.
   * @param transport - Carries its streams.
   */
  constructor(host: CommandHost, command: DialectCommand, transport: Transport) {
    this.#host = host;
    this.#command = command;
    this.#transport = transport;
  }

  /** Whether it is a background job that no longer occupies the interpreter. */
  get isDetached(): boolean {
    return this.#command.job !== undefined;
  }

  /**
   * Opens the transport, then lets the language prepare.
   *
   * @returns A promise, if either has to wait.
   */
  prepare(): Awaitable<void> {
    this.#preparing = after(this.#transport.open(), (paths) => {
      this.#paths = paths;
      return this.#command.prepare?.(paths);
    });
    return this.#preparing;
  }

  /**
   * Runs the command.
   *
   * @returns How it ended, or how the interpreter did.
   */
  execute(): Promise<CommandExit> {
    const { main, running } = this.#host;
    return new Promise((resolve, reject) => {
      this.#settle = resolve;
      running.add(this);
      const { loss } = main.current;
      if (loss) return this.lose(loss);
      this.#command.execute(this.#paths as StreamPaths).then(
        (exit) => this.#leave() && after(this.#finishing, () => resolve(exit)),
        (error) => this.#leave() && reject(error),
      );
    });
  }

  /**
   * Ends the command with the interpreter.
   *
   * @param loss - How that ended.
   */
  lose(loss: Loss): void {
    this.#leave();
    const exit = { status: { code: this.isDetached ? null : loss.code }, sessionLost: loss.cause };
    const reported = this.#command.lost?.(exit) ?? exit;
    after(this.#finishing, () => this.#settle?.(reported));
  }

  /**
   * Sends input.
   *
   * @param data - The bytes.
   * @param secret - Whether they are a secret.
   * @returns How many the transport took.
   */
  write(data: Uint8Array, secret: boolean): Promise<number> {
    return this.#transport.write(data, secret);
  }

  /** Ends the input. */
  closeStdin(): void {
    this.#transport.closeStdin();
  }

  /**
   * Holds output back, or lets it flow.
   *
   * @param paused - Whether to hold it.
   */
  setPaused(paused: boolean): void {
    this.#transport.setPaused(paused);
  }

  /**
   * Resizes the terminal.
   *
   * @param size - The new size.
   */
  resize(size: TerminalSize): void {
    this.#transport.resize?.(size);
  }

  /**
   * Asks the command to end.
   *
   * @param graceMs - How long it has.
   * @returns A promise, if asking takes time.
   */
  softStop(graceMs: number): Awaitable<void> {
    return this.#command.softStop?.(graceMs);
  }

  /**
   * Signals the command's programs.
   *
   * @param name - The signal.
   * @returns A promise, if that takes time.
   */
  signal(name: NodeJS.Signals): Awaitable<void> {
    return this.#command.signal?.(name);
  }

  /** Turns the command into a background job. */
  async detach(): Promise<void> {
    await this.#command.detach?.();
  }

  /**
   * Kills a job or a guarded command, or else the interpreter and all it started.
   *
   * @returns What a check then found.
   */
  async forceStop(): Promise<Containment> {
    // With nothing to wait for, the kill begins in this same turn.
    if (this.#command.beforeForce) await this.#command.beforeForce();
    const killing = this.#command.killAlone?.() ?? this.#command.job?.kill();
    if (killing) return killing;
    const interpreter = this.#host.main.current;
    const report = await interpreter.enclosure.terminate();
    // The check fails when the host is out of descriptors, but the interpreter must still end.
    void interpreter.child.kill();
    return report;
  }

  /**
   * Frees the transport and the language's part, once any preparing is over.
   *
   * @returns A promise, if anything has to wait.
   */
  release(): Awaitable<void> {
    const preparing = this.#preparing;
    const isPending = preparing instanceof Promise && !this.#settle;
    if (isPending) this.#transport.abandon?.();
    return after(isPending ? preparing.catch(() => {}) : undefined, () => {
      this.#host.running.delete(this);
      return after(this.#transport.release(), () => this.#command.release?.());
    });
  }

  /**
   * Stops waiting for the command.
   *
   * @returns False if that had happened already.
   */
  #leave(): boolean {
    if (!this.#host.running.delete(this)) return false;
    this.#finishing = this.#transport.finish();
    return true;
  }
}
