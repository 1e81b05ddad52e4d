import { randomUUID } from "node:crypto";
import { type OnReadOpts, Socket } from "node:net";
import { toError } from "@shell-next/core/internal";
import { type Win32, win32Error } from "../win32/api.js";
import { ownerOnly } from "../win32/security.js";
import { closeWithThread } from "../win32/thread-guard.js";

/**
 * `PIPE_ACCESS_DUPLEX`, so that a client may ask for any access; `FILE_FLAG_OVERLAPPED`; and
 * `FILE_FLAG_FIRST_PIPE_INSTANCE`, so that a name someone else holds is an error.
 */
const OPEN_MODE: number = 0x3 | 0x4000_0000 | 0x8_0000;
/** `PIPE_REJECT_REMOTE_CLIENTS`. The other bits being zero means bytes, and clients that block. */
const PIPE_MODE = 0x8;
/** `ERROR_BAD_PIPE` and `ERROR_PIPE_LISTENING`, which mean that no client has come. */
const NOT_CONNECTED: readonly number[] = [230, 536];
/** `ERROR_BROKEN_PIPE`: the client came and went, and left nothing to read. */
const BROKEN_PIPE = 109;
/**
 * The wait between looks for the client, as a share of the time waited so far, and its limit in
 * milliseconds. A client is noticed at once in the usual case, and one that is late costs little.
 */
const LOOK_SHARE = 0.1;
const MAX_LOOK_MS = 100;

/** Bytes that a pipe holds before its writer blocks: the same as a POSIX pipe and Node's own. */
export const PIPE_BYTES = 65_536;

/** The channel that a pipe serves. */
export interface PipeUser {
  /** Makes the pipe one to read from. Without it, it is one to write to. */
  readonly onread?: OnReadOpts;
  /** Called at most once, when the client has come. */
  connected(socket: Socket): void;
  /** Called once, when the handle is closed. */
  closed(error?: Error): void;
}

/**
 * A named pipe for one client. Once that has come, Node's own completion port serves it. Node
 * cannot wait for a connection on a handle that it did not make, so until then a timer looks.
 */
export class NamedPipe {
  readonly path: string = `\\\\.\\pipe\\shell-next-${randomUUID()}`;
  readonly #win32: Win32;
  readonly #user: PipeUser;
  readonly #handle: number;
  readonly #unguard: (() => void) | undefined;
  readonly #born = performance.now();
  /** Set for as long as no client has come. */
  #timer: NodeJS.Timeout | undefined;
  #socket: Socket | undefined;
  #held = false;

  /**
   * Makes the pipe, which a client may open at once.
   *
   * @param win32 - The system.
   * @param user - Told what becomes of it.
   * @throws If Windows refuses.
   */
  constructor(win32: Win32, user: PipeUser) {
    this.#win32 = win32;
    this.#user = user;
    const shape = [OPEN_MODE, PIPE_MODE, 1, PIPE_BYTES, PIPE_BYTES, 0];
    this.#handle = win32.call("CreateNamedPipeW", this.path, ...shape, ownerOnly(win32));
    try {
      this.#unguard = closeWithThread(win32, this.#handle);
    } catch (error) {
      win32.attempt("CloseHandle", this.#handle);
      throw error;
    }
    this.#lookLater();
  }

  /**
   * Counts what the client has written and nobody has read.
   *
   * @returns The bytes, or why there are none to count.
   * @throws If Windows will not say.
   */
  peek(): number | "listening" | "ended" {
    if (this.#socket?.destroyed) return "ended";
    const count = Buffer.alloc(4);
    const reply = this.#win32.attempt("PeekNamedPipe", this.#handle, 0, 0, 0, count, 0);
    if (reply.value !== 0) return count.readUInt32LE();
    if (NOT_CONNECTED.includes(reply.errnoCode)) return "listening";
    if (reply.errnoCode === BROKEN_PIPE) return "ended";
    throw win32Error("PeekNamedPipe", reply);
  }

  /** Checks now whether the client has come, if it had not. */
  look(): void {
    if (!this.#timer) return;
    try {
      const state = this.peek();
      if (state === "listening") this.#lookLater();
      else if (state === "ended") this.close();
      else this.#attach();
    } catch (error) {
      this.close(toError(error));
    }
  }

  /** Closes the pipe, unless its client has come. */
  stopListening(): void {
    this.look();
    if (this.#timer) this.close();
  }

  /**
   * Says whether a call is waiting on the pipe.
   *
   * @param held - Whether it keeps the host alive. At first it does not.
   */
  hold(held: boolean): void {
    this.#held = held;
    (this.#timer ?? this.#socket)?.[held ? "ref" : "unref"]();
  }

  /**
   * Closes our end. The client can still read what was written.
   *
   * @param error - Why, if something failed.
   */
  close(error?: Error): void {
    this.#socket?.destroy(error);
    if (!this.#timer) return;
    this.#disown();
    this.#win32.attempt("CloseHandle", this.#handle);
    this.#user.closed(error);
  }

  /** Plans the next look. */
  #lookLater(): void {
    clearTimeout(this.#timer);
    const waited = performance.now() - this.#born;
    this.#timer = setTimeout(() => this.look(), Math.min(1 + waited * LOOK_SHARE, MAX_LOOK_MS));
    this.hold(this.#held);
  }

  /** Stops looking, and stops guarding the handle, which is about to be closed or given away. */
  #disown(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.#unguard?.();
  }

  /** Hands the handle to Node, which closes it from then on. */
  #attach(): void {
    const { onread } = this.#user;
    const fd = this.#win32.call("uv_open_osfhandle", this.#handle);
    const options = { fd, onread, readable: onread !== undefined, writable: onread === undefined };
    const socket = new Socket(options);
    this.#disown();
    this.#socket = socket;
    this.hold(this.#held);
    let failure: Error | undefined;
    socket.on("error", (error) => {
      failure = error;
    });
    socket.on("close", () => this.#user.closed(failure));
    this.#user.connected(socket);
  }
}
