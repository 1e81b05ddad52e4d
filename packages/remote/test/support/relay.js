import { once } from "node:events";
import { connect, createServer } from "node:net";

/** Starts a TCP relay to a loopback port, which can delay, stall or cut its connections. */
export async function startRelay(targetPort, { delay = 0 } = {}) {
  const sockets = new Set();
  let isStalled = false;
  let allowance = Infinity;
  const cut = () => {
    for (const socket of sockets) socket.destroy();
  };
  const forward = (from, to) => {
    const later = (action) => (delay > 0 ? setTimeout(action, delay) : action());
    sockets.add(from.setNoDelay());
    from.on("error", () => {});
    from.on("data", (data) => {
      if (isStalled) return;
      allowance -= data.length;
      if (allowance < 0) cut();
      else later(() => to.write(data));
    });
    from.on("close", () => {
      sockets.delete(from);
      if (!isStalled) later(() => to.end());
    });
  };
  const server = createServer((client) => {
    const target = connect(targetPort, "127.0.0.1");
    forward(client, target);
    forward(target, client);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    port: server.address().port,
    /** Closes every connection, on both sides. */
    cut,
    /** Does so once this many more bytes have passed. */
    cutAfter(bytes) {
      allowance = bytes;
    },
    /** Drops all data from now on, and tells neither side when the other closes. */
    stall() {
      isStalled = true;
    },
    async stop() {
      cut();
      await once(server.close(), "close");
    },
  };
}
