import type { SignalName, TerminalSize } from "@shell-next/core";
import type {
  Awaitable,
  CommandExit,
  CommandObserver,
  CommandRequest,
  Containment,
  DriverCommand,
} from "@shell-next/core/driver";
import type { Placement } from "./placements.js";

/** A command whose shell has to be found or started first. Once it is, that shell's command does the work. */
export class PlacedCommand implements DriverCommand {
  readonly #place: (signal: AbortSignal) => Promise<Placement>;
  readonly #request: CommandRequest;
  readonly #observer: CommandObserver;
  readonly #released = new AbortController();
  #placing: Promise<Placement> | undefined;
  #placement!: Placement;
  #inner!: DriverCommand;
  #isDetached = false;

  /**
   * Starts nothing until `prepare`.
   *
   * @param place - Finds or starts the shell.
   * @param request - The command.
   * @param observer - Where to report on it.
   */
  constructor(
    place: (signal: AbortSignal) => Promise<Placement>,
    request: CommandRequest,
    observer: CommandObserver,
  ) {
    this.#place = place;
    this.#request = request;
    this.#observer = observer;
  }

  /**
   * Finds the shell, and prepares the command there.
   *
   * @returns A promise that rejects when either fails.
   */
  async prepare(): Promise<void> {
    this.#placing = this.#place(this.#released.signal);
    this.#placement = await this.#placing;
    this.#released.signal.throwIfAborted();
    const { shell, request } = this.#placement;
    this.#inner = shell.driver.createCommand(request, this.#observer);
    await this.#inner.prepare();
  }

  /**
   * Runs the command.
   *
   * @returns How it ended.
   */
  async execute(): Promise<CommandExit> {
    const running = this.#inner.execute();
    if (this.#request.background && this.#placement.isCopy) this.#observer.detached();
    const reported = await running;
    const exit = (await this.#placement.settle?.(reported, this.#inner)) ?? reported;
    // What any other command leaves running is the session's.
    return this.#request.background || this.#isDetached
      ? exit
      : { ...exit, stopLeftovers: undefined };
  }

  /**
   * Frees the session. A command in a copy has never held it.
   *
   * @returns A promise that resolves once the session can run another command.
   */
  async detach(): Promise<void> {
    this.#isDetached = true;
    await this.#placement.detach?.();
  }

  /**
   * Sends input.
   *
   * @param data - The bytes.
   * @param secret - Whether they are a secret.
   * @returns How many the pipe took.
   */
  write(data: Uint8Array, secret: boolean): Promise<number> {
    return this.#inner.write(data, secret);
  }

  /** Ends the input. */
  closeStdin(): void {
    this.#inner.closeStdin();
  }

  /**
   * Holds output back, or lets it flow.
   *
   * @param paused - Whether to hold it.
   */
  setPaused(paused: boolean): void {
    this.#inner.setPaused(paused);
  }

  /**
   * Resizes the terminal.
   *
   * @param size - The new size.
   */
  resize(size: TerminalSize): void {
    this.#inner.resize?.(size);
  }

  /**
   * Asks the command to end.
   *
   * @param graceMs - How long it has.
   * @returns A promise, if asking takes time.
   */
  softStop(graceMs: number): Awaitable<void> {
    return this.#inner.softStop(graceMs);
  }

  /**
   * Signals the command's programs.
   *
   * @param name - The signal.
   * @returns A promise, if that takes time.
   */
  signal(name: SignalName): Awaitable<void> {
    return this.#inner.signal?.(name);
  }

  /**
   * Kills the command, and as little else as its placement allows.
   *
   * @returns What a check then found.
   */
  forceStop(): Promise<Containment> {
    return this.#placement.kill?.() ?? this.#inner.forceStop();
  }

  /**
   * Lets go of the command, and of a shell that was started for it.
   *
   * @returns A promise that resolves once both are gone.
   */
  async release(): Promise<void> {
    this.#released.abort();
    const placement = await this.#placing?.catch(() => undefined);
    await this.#inner?.release();
    await placement?.release?.();
  }
}
