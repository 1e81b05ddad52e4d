import { closeSync, ftruncateSync, openSync, writeSync } from "node:fs";
import { CommandStartupError } from "@shell-next/core";
import { phrase } from "@shell-next/core/internal";
import type { CommandFile } from "../machine/channels.js";

/** A command file on the host's own disk, which is written before `write` returns. */
export class LocalCommandFile implements CommandFile {
  readonly path: string;
  readonly #descriptor: number;
  /** No less than the file's size, in bytes. */
  #size = 0;

  /**
   * Makes the file.
   *
   * @param path - Where.
   */
  constructor(path: string) {
    this.path = path;
    this.#descriptor = openSync(path, "wx", 0o600);
  }

  /**
   * Replaces the text.
   *
   * @param text - Bash code.
   * @throws A `CommandStartupError` if not all of it was written, as on a full disk.
   */
  write(text: string): void {
    const data = Buffer.from(text);
    const isShorter = data.length < this.#size;
    this.#size = Math.max(this.#size, data.length);
    try {
      for (let done = 0; done < data.length; ) {
        done += writeSync(this.#descriptor, data, done, data.length - done, done);
      }
      if (isShorter) ftruncateSync(this.#descriptor, data.length);
      this.#size = data.length;
    } catch (cause) {
      throw new CommandStartupError(phrase`its file could not be written (${cause})`, { cause });
    }
  }

  /** Closes the file, which goes with the private folder. */
  close(): void {
    closeSync(this.#descriptor);
  }
}
