import type { StreamName } from "./reports.js";

/** What processes wrote to one stream of a command after that command had ended. */
export interface LateOutput {
  /** Null in the entry that counts the bytes of commands for which there was no more room. */
  readonly commandId: string | null;
  readonly stream: StreamName;
  /** The last `capture.tailBytes` bytes. */
  readonly data: Buffer;
  /** `data`, decoded as UTF-8. A character that is not yet whole comes in the stream's next entry. */
  readonly text: string;
  /** How many bytes came before `data` and were dropped. */
  readonly omitted: number;
}
