import type { StreamName } from "@shell-next/core";
import type { CommandObserver } from "@shell-next/core/driver";

/** The part of an observer that a transport reports to. */
export type OutputObserver = Pick<CommandObserver, "output" | "ended" | "lateOutput">;

/**
 * Tells a program that could not be started from one that exits with 126 or 127. Only the shell
 * knows the command file's path, with which its complaint starts.
 */
export class ExecWatch implements OutputObserver {
  /** What the shell said, if `exec` failed. It is not the program's output, so it is not passed on. */
  complaint: string | undefined;
  readonly #observer: OutputObserver;
  /** Undefined once there has been output. */
  #prefix: string | undefined;

  /**
   * Starts watching.
   *
   * @param observer - Gets everything else.
   * @param folder - The private folder.
   */
  constructor(observer: OutputObserver, folder: string) {
    this.#observer = observer;
    this.#prefix = `${folder}/command-`;
  }

  /**
   * Takes output.
   *
   * @param stream - Its stream.
   * @param data - The bytes, only borrowed.
   */
  output(stream: StreamName, data: Uint8Array): void {
    const prefix = this.#prefix;
    this.#prefix = undefined;
    if (prefix && Buffer.from(data.subarray(0, Buffer.byteLength(prefix))).toString() === prefix) {
      this.complaint = "";
    }
    if (this.complaint === undefined) this.#observer.output(stream, data);
    else this.complaint += Buffer.from(data).toString();
  }

  /**
   * Passes on the end of a stream.
   *
   * @param report - As for the observer.
   */
  ended(...report: Parameters<CommandObserver["ended"]>): void {
    this.#observer.ended(...report);
  }

  /**
   * Passes on what comes after the command.
   *
   * @param stream - Its stream.
   * @param data - The bytes, only borrowed.
   */
  lateOutput(stream: StreamName, data: Uint8Array): void {
    this.#observer.lateOutput(stream, data);
  }
}
