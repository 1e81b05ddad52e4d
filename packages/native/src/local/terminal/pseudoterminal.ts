import { type ChildProcess, type StdioOptions, spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, constants, openSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import type { Readable, Writable } from "node:stream";
import type { TerminalSize } from "@shell-next/core";
import { phrase, plainError } from "@shell-next/core/internal";
import type { Terminal } from "../../machine/channels.js";
import { loadAddon } from "./addon.js";

/** Opens a terminal without making it the host's controlling one. */
const TERMINAL_FLAGS: number = constants.O_WRONLY | constants.O_NOCTTY;

/** A `cat` that copies bytes between the host and a terminal's master end. */
interface Relay {
  readonly process: ChildProcess;
  /** Resolves after its last output, to its error if it did not end by itself. */
  readonly ended: Promise<Error | undefined>;
}

/**
 * Starts a relay, out of reach of the host's own Ctrl-C.
 *
 * @param stdio - Where it reads and writes.
 * @returns The relay, which has no id if it could not be started.
 */
function startRelay(stdio: StdioOptions): Relay {
  const relay = spawn("cat", { stdio, cwd: "/", detached: true });
  const ended = once(relay, "close").then(
    ([, signal]) => (signal ? plainError(phrase`The relay got ${signal}`) : undefined),
    (error: Error) => error,
  );
  return { process: relay, ended };
}

/**
 * Makes a pseudoterminal whose master end is held by two relays. Node cannot mark a descriptor
 * close-on-exec, so a master kept in the host would pass to every process that the host starts, and
 * the terminal could never be hung up. The relays end by themselves when the host does.
 *
 * @param size - Its first size.
 * @returns The terminal.
 * @throws A `CapabilityError` when the optional package is not installed, or the system's error.
 */
export async function openPseudoterminal(size: TerminalSize): Promise<Terminal> {
  const addon = await loadAddon();
  const relays: Relay[] = [];
  // The host's own hold on the device keeps the output open until a program has it.
  let keeper: number | undefined;
  const letGo = (): void => {
    if (keeper !== undefined) closeSync(keeper);
    keeper = undefined;
  };
  const close = async (): Promise<void> => {
    letGo();
    for (const relay of relays) if (relay.process.pid) relay.process.kill("SIGKILL");
    await Promise.all(relays.map((relay) => relay.ended));
  };
  const { master, slave, pty: path } = addon.open(size.columns, size.rows);
  try {
    // Nothing yields while the host has the master, so no other process can inherit it.
    try {
      try {
        keeper = openSync(path, TERMINAL_FLAGS);
      } finally {
        closeSync(slave);
      }
      relays.push(startRelay([master, "pipe", "ignore"]));
      relays.push(startRelay(["pipe", master, "ignore"]));
    } finally {
      closeSync(master);
    }
    for (const relay of relays) if (!relay.process.pid) throw await relay.ended;
  } catch (error) {
    await close();
    throw error;
  }
  const [screen, keyboard] = relays as [Relay, Relay];
  return {
    path,
    input: keyboard.process.stdin as Writable,
    output: screen.process.stdout as Readable,
    ended: screen.ended,
    print: (text) => writeFile(path, text, { flag: TERMINAL_FLAGS }),
    resize({ columns, rows }) {
      if (keeper !== undefined) addon.resize(keeper, columns, rows);
    },
    letGo,
    close,
  };
}
