/// <reference lib="es2024.sharedmemory" />
// Fake timers replace every timer function, setImmediate and nextTick included. They leave message
// ports and atomics alone, so these are the mock's only ways to let the real event loop turn.
import { setImmediate } from "node:timers";
import { MessageChannel } from "node:worker_threads";
import type { Timer } from "@shell-next/core/internal";

/** The callbacks that wait for a turn, one for each message in the channel. */
const waiting: (() => void)[] = [];
/** Made on first use, so that importing the mock does nothing. */
let channel: MessageChannel | undefined;
/** How many turns and delays are pending. The channel keeps the host alive only while any is. */
let holds: number = 0;

/**
 * Counts a pending callback in or out.
 *
 * @param change - 1 or -1.
 * @returns The channel.
 */
function hold(change: number): MessageChannel {
  if (!channel) {
    channel = new MessageChannel();
    channel.port1.on("message", () => {
      hold(-1);
      (waiting.shift() as () => void)();
    });
  }
  holds += change;
  channel.port1[holds > 0 ? "ref" : "unref"]();
  return channel;
}

/**
 * Calls back once every promise reaction, and every one that those start, has run.
 *
 * @param callback - What to call.
 */
export function afterPromises(callback: () => void): void {
  // Deno delivers messages between promise reactions. Its fake timers leave this module's alone.
  if (process.versions.deno) setImmediate(callback);
  else {
    waiting.push(callback);
    hold(1).port2.postMessage(null);
  }
}

/**
 * Calls back after real time has passed.
 *
 * @param delayMs - How much.
 * @param callback - What to call.
 * @returns The pending call.
 */
export function afterRealTime(delayMs: number, callback: () => void): Timer {
  const cell = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
  let cancelled = false;
  hold(1);
  void Promise.resolve(Atomics.waitAsync(cell, 0, 0, delayMs).value).then(() => {
    hold(-1);
    if (!cancelled) callback();
  });
  return {
    cancel: () => {
      cancelled = true;
      Atomics.notify(cell, 0);
    },
  };
}

/**
 * Reads real time from the one source that fake timers leave alone.
 *
 * @returns Milliseconds since the host started.
 */
export function realNow(): number {
  return process.uptime() * 1000;
}
