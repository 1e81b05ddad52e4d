import type { Readable, Writable } from "node:stream";
import type { TerminalSize } from "@shell-next/core";
import type { Awaitable } from "@shell-next/core/driver";
import type { OutputChannel } from "@shell-next/core/platform";
import type { Wire } from "../dialect/wire.js";

/** An output channel that can be brought up to date while it stays open. */
export interface FlushableOutput extends OutputChannel {
  /** Delivers every byte that was written before this call, even when paused. Never rejects. */
  flush(): Awaitable<void>;
}

/**
 * The file that holds each of an interpreter's commands in turn. Bash reads a file in one system
 * call, but a pipe in one call a byte.
 */
export interface CommandFile {
  readonly path: string;
  /**
   * Replaces the text, before the wire's next request arrives. That request never arrives without
   * it, or the last command would run again: a machine that learns of a failure only later must
   * end the interpreter.
   *
   * @throws A `CommandStartupError` if the write is known to have failed, as on a full disk.
   */
  write(text: string): void;
}

/** A wire of two pipes that the interpreter opens by path, which leaves its standard streams free. */
export interface PathWire extends Wire {
  /** Stays open for writing until `end`. */
  readonly requestPath: string;
  /** May be opened anew for each reply. */
  readonly replyPath: string;
  /** Makes this wire's command file, at a free path in the private folder. Called at most once. */
  openCommandFile(path: string): Awaitable<CommandFile>;
  /** Frees the pipes and the command file, once the interpreter is gone. It may be called again. */
  close(): void;
}

/** An open pseudoterminal. The machine holds the device open until `letGo`. */
export interface Terminal {
  /** The device that programs open. */
  readonly path: string;
  /** What programs read. */
  readonly input: Writable;
  /** What programs write. */
  readonly output: Readable;
  /** Resolves after the last output, when nobody has the device open, or to why reading failed. */
  readonly ended: Promise<Error | undefined>;
  /** Writes to the device as a program would, so that it comes after all earlier output. */
  print(text: string): Promise<void>;
  /** Changes the size, which signals the program in the foreground. Does nothing after `letGo`. */
  resize(size: TerminalSize): void;
  /** Lets the output end once the programs have closed the device. */
  letGo(): void;
  /** Hangs it up. The OS session that it controls gets SIGHUP before this resolves. */
  close(): Promise<void>;
}
