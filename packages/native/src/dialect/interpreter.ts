import type { Enclosure } from "@shell-next/core/platform";

/** A file in the private folder that the interpreter reads. */
export interface ScriptFile {
  readonly path: string;
  /** Removes it. One that cannot be removed yet goes with the folder. */
  remove(): Promise<void>;
}

/** Sees a reply, and returns true if more replies will follow. */
export type InterimReply = (body: string) => boolean;

/**
 * A running interpreter. It replies on its standard output, in UTF-8, with
 * `<token>[<id>:<body>]<token>`. The body may span lines and hold anything but the token. Text
 * between replies, and standard error, only explain a failure.
 */
export interface Interpreter<Host extends Enclosure = Enclosure> {
  readonly pid: number;
  /** The absolute path of its executable. */
  readonly file: string;
  readonly enclosure: Host;
  /** Unguessable letters and digits. Keep it in a variable if the interpreter may echo requests. */
  readonly token: string;
  /** Writes to the interpreter's standard input, in one write. Does nothing once it is gone. */
  send(text: string): void;
  /**
   * Sends a request and waits for its reply.
   *
   * @param write - Writes the request, given the id that its replies must carry.
   * @param interim - Sees each reply first.
   * @returns The last reply's body. Rejects with a `SessionBrokenError` once the interpreter is gone.
   */
  request(write: (id: number) => string, interim?: InterimReply): Promise<string>;
  /** Writes a new file. Never give it an environment value or a password. */
  writeScript(content: Iterable<string> | Uint8Array, extension: string): Promise<ScriptFile>;
  /** Kills an interpreter that can no longer be trusted. `cause` is reported as the loss. */
  abandon(cause: Error): void;
}
