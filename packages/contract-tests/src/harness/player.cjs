// The suite's test program: node player.cjs <task as hex JSON> [arguments to report...]
const { spawn } = require("node:child_process");
const { createHash } = require("node:crypto");
const { once } = require("node:events");
const { connect } = require("node:net");

/** The exit code for input that is not what a step expects; no test asks for it. */
const WRONG_INPUT = 97;

const { steps, beacon } = JSON.parse(Buffer.from(process.argv[2], "hex"));
let chunks;
let unread = Buffer.alloc(0);

const write = (stream, data) => new Promise((resolve) => process[stream].write(data, resolve));
const report = (value) => write("stdout", `${JSON.stringify(value)}\n`);

async function take(most) {
  chunks ??= process.stdin[Symbol.asyncIterator]();
  if (unread.length === 0) unread = (await chunks.next()).value ?? unread;
  const taken = unread.subarray(0, most);
  unread = unread.subarray(most);
  return taken;
}

function terminalSize() {
  // Opened afresh, since process.stdout learns of a new size only some time after the change.
  const { openSync } = require("node:fs");
  return new (require("node:tty").WriteStream)(openSync("/dev/tty", "w")).getWindowSize();
}

const actions = {
  async emit({ emit, stream = "stdout", times = 1 }) {
    const data = Buffer.from(emit, "base64");
    await write(stream, Buffer.alloc(data.length * times, data));
  },
  async read({ read: { length, digest } }) {
    const hash = createHash("sha256");
    for (let left = length; left > 0; ) {
      const taken = await take(left);
      if (taken.length === 0) break;
      hash.update(taken);
      left -= taken.length;
    }
    if (hash.digest("hex") !== digest) process.exit(WRONG_INPUT);
  },
  async readEof() {
    if ((await take(1)).length > 0) process.exit(WRONG_INPUT);
  },
  report: (step) =>
    report(
      { args: () => process.argv.slice(3), cwd: process.cwd, terminal: terminalSize }[
        step.report
      ](),
    ),
  reportEnv: ({ reportEnv }) => report(reportEnv.map((name) => process.env[name] ?? null)),
  sleep: ({ sleep }) => new Promise((resolve) => setTimeout(resolve, sleep)),
  ignoreSignals() {
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK"]) process.on(signal, () => {});
  },
  async awaitSignal({ awaitSignal }) {
    const received = once(process, awaitSignal);
    // A signal listener alone does not keep Node alive.
    setInterval(() => {}, 1000);
    await write("stdout", "ready\n");
    await received;
  },
  async descendant() {
    const task = Buffer.from(
      JSON.stringify({ steps: [{ chatter: true }, { hang: true }], beacon }),
    );
    // On Windows, Node itself kills the children that are not detached, which would prove nothing.
    const child = spawn(process.execPath, [__filename, task.toString("hex")], {
      stdio: ["ignore", "inherit", "inherit", "ipc"],
      detached: process.platform === "win32",
    });
    await once(child, "message");
  },
  chatter() {
    process.stderr.on("error", () => {});
    setInterval(() => process.stderr.write("descendant\n"), 10);
    process.send("started");
  },
  hang: () => new Promise(() => {}),
  exit: ({ exit }) => process.exit(exit),
};

(async () => {
  if (steps.some((step) => step.hang)) {
    // The suite counts open connections, and closes them to end what a faulty driver left running.
    const socket = connect(beacon);
    socket.on("error", () => {}).on("close", () => process.exit(1));
    await once(socket, "data");
  }
  for (const step of steps) await actions[Object.keys(step).find((key) => key in actions)](step);
  process.exit(0);
})();
