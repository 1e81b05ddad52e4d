import { closeSync, openSync, writeSync } from "node:fs";
import { clearTimeout, setImmediate, setTimeout } from "node:timers";
import { READ_END, WRITE_END } from "./descriptor.js";
import { FifoEnds, type FifoEvents, type ReadEnd } from "./ends.js";

/** Milliseconds to wait for events that a system gives in the next turn of the loop, or never. */
const EVENT_WAIT_MS = 10;

/**
 * Finds what the event loop reports of a FIFO, by sending one byte through it and closing it.
 *
 * @param path - A FIFO that nobody has open.
 * @returns What a socket heard.
 * @throws The system's error if the FIFO cannot be opened.
 */
export async function probeFifo(path: string): Promise<FifoEvents> {
  const ends = new FifoEnds("all");
  const descriptor = await ends.open(path, READ_END);
  let heard: FifoEvents = "none";
  let end: ReadEnd | undefined;
  let timer: NodeJS.Timeout | undefined;
  try {
    await new Promise<void>((resolve) => {
      const data = (): void => {
        heard = "data";
      };
      const ended = (): void => {
        if (heard === "data") heard = "all";
        resolve();
      };
      try {
        end = ends.reading(descriptor, { data, end: ended });
      } catch {
        return resolve();
      }
      const writer = openSync(path, WRITE_END);
      writeSync(writer, "1");
      closeSync(writer);
      end.setListening(true);
      // A host that was busy meets the timer first, so the loop is given two more turns.
      timer = setTimeout(() => setImmediate(() => setImmediate(resolve)), EVENT_WAIT_MS);
    });
  } catch (error) {
    end?.close();
    throw error;
  }
  clearTimeout(timer);
  end?.close();
  // A socket that heard nothing never took the descriptor over.
  if (heard === "none") closeSync(descriptor);
  return heard;
}
