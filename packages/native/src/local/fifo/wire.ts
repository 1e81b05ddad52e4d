import { existsSync } from "node:fs";
import { basename } from "node:path";
import type { PathWire } from "../../machine/channels.js";
import { LocalCommandFile } from "../command-file.js";
import type { Watcher } from "../watcher.js";
import { isIntact } from "./descriptor.js";
import type { FifoPool } from "./pool.js";

/** A wire on the host's own disk. */
export interface FifoWire extends PathWire {
  /** Whether its FIFOs and command file are all still there. */
  isIntact(): boolean;
}

/**
 * Opens a wire of two FIFOs.
 *
 * @param pool - Lends them.
 * @param watcher - Keeps the requests from ending when the host dies.
 * @param open - The wires that are not closed, which this one joins.
 * @returns The wire.
 */
export async function openFifoWire(
  pool: FifoPool,
  watcher: Watcher,
  open: Set<FifoWire>,
): Promise<FifoWire> {
  const sink = { data: (_: Uint8Array): void => {}, end: (): void => {} };
  const [requests, replies] = await Promise.all([pool.openInput(), pool.openOutput(sink)]);
  const letEnd = watcher.hold(basename(requests.path));
  let file: LocalCommandFile | undefined;
  let backlog: Promise<unknown> | undefined;
  const enqueue = (task: () => unknown): void => {
    const mine = Promise.resolve(backlog).then(task);
    backlog = mine;
    mine.then(() => {
      if (backlog === mine) backlog = undefined;
    });
  };
  const wire: FifoWire = {
    isIntact: () =>
      isIntact(requests.path) && isIntact(replies.path) && (!file || existsSync(file.path)),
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
    end() {
      letEnd();
      enqueue(() => requests.close());
    },
    openCommandFile(path) {
      file = new LocalCommandFile(path);
      return file;
    },
    close() {
      open.delete(wire);
      letEnd();
      file?.close();
      file = undefined;
      requests.release();
      void replies.release();
    },
  };
  open.add(wire);
  return wire;
}
