/** Receives what is written to an output channel. After `release`, only `late` is called. */
export interface OutputSink {
  /** `data` is only borrowed: the channel may reuse it when the call returns. */
  data(data: Uint8Array): void;
  /** Called at most once: no writer is left and every byte was delivered, or reading failed. */
  end(error?: Error): void;
  /** Takes what the remaining writers send after `release`. `data` is only borrowed. */
  late?(data: Uint8Array): void;
}

/** A pipe that the interpreter opens by path, once, and writes to. */
export interface OutputChannel {
  readonly path: string;
  /** Holds delivery back, so that writers block, or lets it flow again. */
  setPaused(paused: boolean): void;
  /**
   * Says that nobody will open the path from now on. `end` follows once no writer is left, even if
   * none ever came. It may come earlier, when the writer that did come has closed.
   *
   * @returns A promise, where bytes that were written may still be on their way to the host.
   */
  finish(): void | Promise<void>;
  /**
   * Delivers every byte already written, even when paused, and lets go. What the remaining writers
   * send is read, and given to `late`, until they close, so that they neither block nor fail.
   */
  release(): void | Promise<void>;
}

/** A pipe that the interpreter opens by path, once, and reads from. */
export interface InputChannel {
  readonly path: string;
  /**
   * Sends bytes, one call at a time, even before the reader has come. Resolves to how many the pipe
   * took, which is all of them unless the reader left or `release` came first. A reader's leaving
   * may go unnoticed until `release`. Never rejects.
   */
  write(data: Uint8Array): Promise<number>;
  /** Lets the reader see EOF after what was written, even if it opens the path later. */
  close(): void;
  /** Settles a pending write and lets go. A reader that remains sees EOF. */
  release(): void;
}
