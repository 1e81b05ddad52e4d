import type { PathWire } from "../../machine/channels.js";
import { LocalCommandFile } from "../command-file.js";
import type { FifoPool } from "./pool.js";

/**
 * Opens a wire of two FIFOs.
 *
 * @param pool - Lends them.
 * @returns The wire.
 */
export async function openFifoWire(pool: FifoPool): Promise<PathWire> {
  const sink = { data: (_: Uint8Array): void => {}, end: (): void => {} };
  const [requests, replies] = await Promise.all([pool.openInput(), pool.openOutput(sink)]);
  let file: LocalCommandFile | undefined;
  let backlog: Promise<unknown> | undefined;
  const enqueue = (task: () => unknown): void => {
    const mine = Promise.resolve(backlog).then(task);
    backlog = mine;
    mine.then(() => {
      if (backlog === mine) backlog = undefined;
    });
  };
  return {
    requestPath: requests.path,
    replyPath: replies.path,
    listen(receive) {
      sink.data = receive;
    },
    send(text) {
      const data = Buffer.from(text);
      const taken = backlog ? 0 : requests.offer(data, 0);
      if (taken < data.length) enqueue(() => requests.write(data.subarray(taken)));
    },
    end: () => enqueue(() => requests.close()),
    openCommandFile(path) {
      file = new LocalCommandFile(path);
      return file;
    },
    close() {
      file?.close();
      file = undefined;
      requests.release();
      void replies.release();
    },
  };
}
