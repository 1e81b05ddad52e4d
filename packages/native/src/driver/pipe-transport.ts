import type { StreamName } from "@shell-next/core";
import type { Awaitable, CommandObserver, CommandRequest } from "@shell-next/core/driver";
import type { Enclosure, InputChannel, OutputChannel } from "@shell-next/core/platform";
import type { StreamPaths, Transport } from "../dialect/transport.js";
import type { FlushableOutput } from "../machine/channels.js";

/** Where a transport delivers. Without `lateOutput`, what comes after the command is dropped. */
type PipeObserver = Pick<CommandObserver, "output" | "ended"> & Partial<CommandObserver>;

/** Carries one command's streams through the enclosure's pipes. */
export class PipeTransport implements Transport {
  readonly #enclosure: Enclosure;
  readonly #request: Pick<CommandRequest, "streams" | "stdin">;
  readonly #observer: PipeObserver;
  readonly #outputs: OutputChannel[] = [];
  #input: InputChannel | undefined;

  /**
   * Opens nothing yet.
   *
   * @param enclosure - Lends the pipes.
   * @param request - Says which streams there are.
   * @param observer - Receives the output.
   */
  constructor(
    enclosure: Enclosure,
    request: Pick<CommandRequest, "streams" | "stdin">,
    observer: PipeObserver,
  ) {
    this.#enclosure = enclosure;
    this.#request = request;
    this.#observer = observer;
  }

  /**
   * Borrows the pipes that are still missing, one after another.
   *
   * @returns Their paths, at once if no pipe had to be made.
   */
  open(): Awaitable<StreamPaths> {
    const outputs = this.#outputs;
    const { streams, stdin } = this.#request;
    while (outputs.length < streams.length) {
      const channel = this.#openOutput(streams[outputs.length] as StreamName);
      if (channel instanceof Promise) {
        return channel.then((opened) => {
          outputs.push(opened);
          return this.open();
        });
      }
      outputs.push(channel);
    }
    if (stdin && !this.#input) {
      return Promise.resolve(this.#enclosure.openInput()).then((opened) => {
        this.#input = opened;
        return this.open();
      });
    }
    const stdout = (outputs[0] as OutputChannel).path;
    return { stdin: this.#input?.path, stdout, stderr: outputs[1]?.path };
  }

  /**
   * Sends input.
   *
   * @param data - The bytes.
   * @returns How many the pipe took.
   */
  async write(data: Uint8Array): Promise<number> {
    return (await this.#input?.write(data)) ?? 0;
  }

  /** Ends the input. */
  closeStdin(): void {
    this.#input?.close();
  }

  /**
   * Holds output back, or lets it flow.
   *
   * @param paused - Whether to hold it.
   */
  setPaused(paused: boolean): void {
    for (const output of this.#outputs) output.setPaused(paused);
  }

  /** Delivers all that has been written so far, while the pipes stay open. Only a POSIX machine's can. */
  async flush(): Promise<void> {
    await Promise.all(this.#outputs.map((output) => (output as FlushableOutput).flush()));
  }

  /**
   * Ends the input, which settles a blocked write, and lets each output end.
   *
   * @returns A promise, if output is still on its way from another machine.
   */
  finish(): Awaitable<void> {
    this.#input?.release();
    this.#input = undefined;
    let pending: Promise<void> | undefined;
    for (const output of this.#outputs) {
      const arriving = output.finish();
      if (arriving) pending = pending?.then(() => arriving) ?? arriving;
    }
    return pending;
  }

  /**
   * Gives the pipes back.
   *
   * @returns A promise, if a pipe needs time to deliver its last bytes.
   */
  release(): Awaitable<void> {
    this.#input?.release();
    const pending = this.#outputs.map((output) => output.release()).filter(Boolean);
    return pending.length > 0 ? Promise.all(pending).then(() => {}) : undefined;
  }

  /**
   * Borrows one pipe.
   *
   * @param stream - The name that its bytes go by.
   * @returns The channel.
   */
  #openOutput(stream: StreamName): Awaitable<OutputChannel> {
    return this.#enclosure.openOutput({
      data: (data) => this.#observer.output(stream, data),
      late: (data) => this.#observer.lateOutput?.(stream, data),
      end: (error) => this.#observer.ended(stream, error ? "failed" : "eof", error),
    });
  }
}
