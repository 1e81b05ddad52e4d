import type { CommandObserver, CommandRequest } from "@shell-next/core/driver";
import { type Interpreter, PipeTransport } from "@shell-next/native";
import { LabelledOutput } from "./labels.js";

/** A script's pipes, whose output carries the marks of PowerShell's streams. */
export class ScriptTransport extends PipeTransport {
  readonly #flush: () => void;

  /**
   * Opens nothing yet.
   *
   * @param interpreter - The host's process.
   * @param request - The script's request.
   * @param observer - Gets the labelled output.
   */
  constructor(interpreter: Interpreter, request: CommandRequest, observer: CommandObserver) {
    const labelled = new LabelledOutput(observer, interpreter.token);
    super(interpreter.enclosure, request, {
      output: (stream, data) => labelled.output(stream, data),
      // The host writes nothing after its script, so late bytes hold no marks.
      lateOutput: (stream, data) => observer.lateOutput(stream, data),
      ended: (stream, end, cause) => {
        labelled.flush(stream);
        observer.ended(stream, end, cause);
      },
    });
    this.#flush = () => {
      for (const stream of request.streams) labelled.flush(stream);
    };
  }

  /** Delivers every byte already written, even the start of a mark that never came whole. */
  override async release(): Promise<void> {
    await super.release();
    this.#flush();
  }
}
