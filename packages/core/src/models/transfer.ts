import type { CommandOptions } from "./options.js";

/** How far an upload or a download has come, in bytes of the files' contents. */
export interface TransferProgress {
  readonly bytes: number;
  readonly totalBytes: number;
}

/** What `upload` and `download` take. The first three are as for a command. */
export interface TransferOptions extends Pick<CommandOptions, "signal" | "timeout" | "privilege"> {
  /** Called as the transfer goes on, and at least once. If it throws or rejects, the transfer is stopped. */
  readonly onProgress?: ((progress: TransferProgress) => void) | undefined;
}

/** A copy between the host and the shell's machine, as a driver is asked for it. */
export interface Transfer {
  readonly direction: "upload" | "download";
  /** A file or a folder. The host's path is `from` in an upload, and `to` in a download. */
  readonly from: string;
  /** The copy's own path, not the folder to put it in. */
  readonly to: string;
  /** Reports progress. Never throws. */
  progress(progress: TransferProgress): void;
}
