import type { Awaitable } from "@shell-next/core/driver";
import type { MachineProcess } from "@shell-next/native";
import { FRAME } from "../link/frames.js";
import type { Argument } from "../link/link.js";
import type { RemoteTerminal } from "../terminal/terminal.js";
import type { PumpPool } from "./pump.js";

/** Bytes kept of a program's standard error: enough for a shell's last words. */
const MAX_WORDS_BYTES = 4096;

/**
 * Starts a program on the machine.
 *
 * @param pool - The link's output FIFOs.
 * @param words - The arguments of the agent's `run_program`, after the first.
 * @param flushReplies - Delivers what the program may have replied before it ended.
 * @param terminal - Its controlling terminal, whose waiter then becomes the program.
 * @returns The running program. Rejects if the link ends first.
 */
export function startProcess(
  pool: PumpPool,
  words: readonly Argument[],
  flushReplies: () => Awaitable<void>[],
  terminal?: RemoteTerminal,
): Promise<MachineProcess> {
  const { link } = pool;
  const { client } = link;
  const id = link.nextId();
  let lastWords = Buffer.alloc(0);
  const errors = pool.open({
    data(data) {
      lastWords = Buffer.concat([lastWords, data]).subarray(-MAX_WORDS_BYTES);
    },
    end() {},
  });
  let isRunning = true;
  let reportEnd: (end: number | Error) => void;
  const exited = new Promise<number | Error>((resolve) => {
    reportEnd = resolve;
  }).then(async (end) => {
    isRunning = false;
    link.forget(id);
    await Promise.all([errors.release(), ...flushReplies()]);
    // A request that the program never answered would otherwise keep the host alive for good.
    if (holds > 0) client.letGo();
    // No later hold or release then reaches the client.
    holds = Number.NEGATIVE_INFINITY;
    return end;
  });
  // The holds are counted apart from the client's, so that any left at the end can be dropped.
  let holds = 0;
  const hold = (): void => {
    if (holds++ === 0) client.hold();
  };
  const letGo = (): void => {
    if (--holds === 0) client.letGo();
  };
  hold();
  return new Promise<MachineProcess>((resolve, reject) => {
    const describe = (pid: number): MachineProcess => ({
      pid,
      exited,
      get lastWords() {
        return lastWords.toString();
      },
      hold,
      letGo,
      async kill() {
        if (terminal) void terminal.close();
        else if (isRunning) link.order("kill", id, [pid]);
        hold();
        await exited;
        letGo();
      },
    });
    link.listen(id, {
      frame(kind, text) {
        if (kind === FRAME.started) resolve(describe(Number(text)));
        else reportEnd(Number(text));
      },
      lost(cause) {
        reportEnd(cause);
        reject(cause);
      },
    });
    if (terminal) {
      resolve(describe(terminal.run([errors.path, ...words])));
      void terminal.exited.then(reportEnd);
    } else link.order("spawn", id, [errors.path, ...words]);
  }).finally(letGo);
}
