// Large output and input. A peer only counts bytes, unless the row is about keeping them.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { promisify } from "node:util";
import { execa } from "execa";
import { BASH, program, zeros } from "../harness/dialects.js";
import { openFloor } from "../harness/floor.js";
import { faster, MIB, within } from "../harness/targets.js";

/** A quick run does a tenth of the work. */
const sized = (bytes, quick) => Math.round(quick ? bytes / 10 : bytes);

const noSlower = (ours, other) => within(1, ours, other, `no slower than ${other.name}`);

async function countBytes(stream, finished) {
  let bytes = 0;
  stream.on("data", (data) => {
    bytes += data.length;
  });
  await finished;
  return bytes;
}

function outputPeers({ executable, args }, expected) {
  const viaSpawn = () => {
    const child = spawn(executable, args);
    return countBytes(child.stdout, once(child, "close"));
  };
  const viaExeca = () => {
    // By default execa keeps all output, and refuses this much.
    const child = execa(executable, args, { buffer: false });
    return countBytes(child.stdout, child);
  };
  return [
    { name: "child_process", expected, call: viaSpawn },
    { name: "execa", expected, call: viaExeca },
  ];
}

async function runOutput({ open, own, compare, quick }) {
  const expected = sized(256 * MIB, quick);
  const command = zeros(expected);
  const shell = await open(BASH);
  const floor = own(openFloor("bash"));
  const figures = await compare([
    { name: "shell-next", expected, call: async () => (await shell.run(command)).stdout.received },
    ...outputPeers(command, expected),
    {
      name: "floor",
      expected: "0\n",
      call: () => floor.ask(`${command} | cat >/dev/null; echo $?`),
    },
  ]);
  return { figures, targets: [faster(2, figures[0], figures[1])] };
}

async function runReadable({ open, compare, quick }) {
  const expected = sized(256 * MIB, quick);
  const command = zeros(expected);
  const shell = await open(BASH);
  const call = () => {
    const stream = shell.submit(command).readable();
    return countBytes(stream, once(stream, "end"));
  };
  const figures = await compare([
    { name: "shell-next", expected, call },
    ...outputPeers(command, expected),
  ]);
  return { figures, targets: [noSlower(figures[0], figures[1])] };
}

async function runInput({ open, compare, quick }) {
  const input = Buffer.alloc(sized(256 * MIB, quick));
  const shell = await open(BASH);
  const calls = {
    "shell-next": async () => (await shell.run(program("wc", "-c"), { input })).text(),
    async child_process() {
      const finished = promisify(execFile)("wc", ["-c"]);
      finished.child.stdin.end(input);
      return (await finished).stdout;
    },
    execa: async () => (await execa("wc", ["-c"], { input })).stdout,
  };
  const figures = await compare(
    Object.entries(calls).map(([name, call]) => ({
      name,
      expected: input.length,
      call: async () => Number(await call()),
    })),
  );
  return { figures, targets: [noSlower(figures[0], figures[1])] };
}

async function runText({ open, compare, quick }) {
  const bytes = sized(50_000_000, quick);
  // The file ends in no newline, since two of the three would drop it.
  writeFileSync("log.txt", Buffer.alloc(bytes, `\n${"a line of a log ".repeat(5)}`.slice(0, 80)));
  const shell = await open(BASH);
  const capture = { tailBytes: bytes };
  const calls = {
    "shell-next": async () => (await shell.run(program("cat", "log.txt"), { capture })).text(),
    execFile: async () =>
      (await promisify(execFile)("cat", ["log.txt"], { maxBuffer: bytes })).stdout,
    execa: async () => (await execa("cat", ["log.txt"])).stdout,
  };
  const figures = await compare(
    Object.entries(calls).map(([name, call]) => ({
      name,
      expected: -1,
      // Searching the text makes V8 join a string that it has so far kept in pieces.
      call: async () => {
        const text = await call();
        return text.length === bytes ? text.indexOf("\0") : text.length;
      },
    })),
  );
  return { figures, targets: [noSlower(figures[0], figures[1])] };
}

export const rows = [
  { id: "output", title: "256 MiB of output", run: runOutput, charted: true },
  { id: "readable", title: "256 MiB through `readable()`", run: runReadable },
  { id: "input", title: "256 MiB of input", run: runInput },
  { id: "text", title: "50 MB through `text()`", run: runText },
].map((row) => ({ needs: BASH.needs, ...row }));
