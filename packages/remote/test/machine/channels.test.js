// Orders of events that a real link gives only by chance.
import { setImmediate } from "node:timers/promises";
import { expect, test, vi } from "vitest";
import { RemoteInput } from "../../src/machine/input.js";
import { RemoteOutput } from "../../src/machine/output.js";

function openOutput() {
  const markers = [];
  const pump = {
    setFlowing: vi.fn(),
    flush: (marker, watch) => new Promise((done) => markers.push(marker) && watch(done)),
  };
  const events = [];
  const sink = {
    data: (data) => events.push(data.toString("latin1")),
    end: () => events.push("end"),
  };
  return { output: new RemoteOutput(pump, sink), pump, markers, events };
}

test("a stream that ends before a flush's marker loses nothing, and its FIFO is not reused", async () => {
  const { output, markers, events } = openOutput();
  const flushes = [output.flush(), output.flush()];
  await setImmediate();
  output.receive(markers[0].subarray(0, 1));
  expect(events).toEqual([]);
  expect(output.receiveEnd()).toBe(false);
  await Promise.all(flushes);
  expect([events, markers.length]).toEqual([["\xf5", "end"], 1]);
});

test("bytes that follow a marker in one chunk are delivered", async () => {
  const { output, markers, events } = openOutput();
  const flushing = output.flush();
  await setImmediate();
  output.receive(Buffer.concat([Buffer.from("a"), markers[0], Buffer.from("b")]));
  await flushing;
  expect([events, output.receiveEnd()]).toEqual([["a", "b", "end"], true]);
});

test("a paused stream's end waits behind its bytes, even if the sink pauses again", async () => {
  const { output, events } = openOutput();
  output.setPaused(true);
  output.receive(Buffer.from("a"));
  output.receiveEnd();
  output.setPaused(true);
  await setImmediate();
  expect([events, output.finish()]).toEqual([[], undefined]);
  output.flush();
  output.release();
  expect(events).toEqual(["a", "end"]);
});

test("input keeps two blocks on their way, and sends nothing after its end", async () => {
  const orders = [];
  let peer;
  const link = {
    nextId: () => 1,
    listen(_, listener) {
      peer = listener;
    },
    order: (name, _, args = []) => orders.push([name, ...args].join(" ")),
  };
  const input = new RemoteInput(link, "/folder");
  for (const size of [1, 5000, 6000, 7000, 1]) await input.write(Buffer.alloc(size, "x"));
  input.close();
  input.enqueue(Buffer.from("late"));
  expect(orders.splice(0)).toEqual(["input", "text x", "block 7 5001", "block 8 6001"]);
  peer.frame();
  expect(orders).toEqual([]);
  peer.frame();
  expect(orders).toEqual(["block 7 7002", "end"]);
});
