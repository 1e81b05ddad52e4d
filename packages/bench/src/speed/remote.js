// Other machines: a real sshd and a real container, both started here and reached over loopback.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { resolve } from "node:path";
import { promisify } from "node:util";
import { bash } from "@shell-next/bash";
import { argv } from "@shell-next/core";
import { container, ssh } from "@shell-next/remote";
import { startRelay } from "../../../remote/test/support/relay.js";
import { startContainer, startSshd } from "../../../remote/test/support/targets.js";
import { BASH } from "../harness/dialects.js";
import { atMost, faster, MIB, within } from "../harness/targets.js";

const exec = promisify(execFile);

/** Milliseconds in the round trip that the relay adds: a nearby region's. */
const ROUND_TRIP_MS = 20;

/** The same work for everyone: a program, with a folder and a variable of its own. */
const OVERRIDES = { cwd: "/tmp", env: { NAME: "x" } };
const COMMAND_LINE = "cd /tmp && NAME=x /bin/echo hi";

/** Runs `use`, and then what it deferred, last first: a session must close before its server does. */
async function withCleanup(use) {
  const steps = [];
  try {
    return await use((step) => steps.unshift(step));
  } finally {
    for (const step of steps) await step();
  }
}

async function openOn(machine, { open }, defer) {
  const shell = await open({ ...BASH, backend: bash({ machine }) });
  defer(() => shell.close());
  return shell;
}

const saysHi = (name, call) => ({ name, expected: "hi\n", call });

const ours = (shell) =>
  saysHi("shell-next", async () => (await shell.run(argv`/bin/echo hi`, OVERRIDES)).stdoutStr());

/** Opens a shared OpenSSH connection, and returns the arguments that use it. */
async function openControlMaster(args, defer) {
  const shared = [...args, "-S", "control", "target"];
  const master = spawn("ssh", ["-M", ...shared, "echo ready; cat"]);
  defer(() => once(master.stdin.end() && master, "close"));
  await once(master.stdout, "data");
  return shared;
}

async function libraries(target, port, defer) {
  const [{ default: ssh2 }, { NodeSSH }] = await Promise.all([import("ssh2"), import("node-ssh")]);
  const privateKey = fs.readFileSync(`${target.folder}/key`, "utf8");
  const login = { host: "127.0.0.1", port, username: "root", privateKey };
  const client = new ssh2.Client();
  await once(client.connect(login).setNoDelay(true), "ready");
  defer(() => client.end());
  const wrapper = await new NodeSSH().connect(login);
  defer(() => wrapper.dispose());
  return [
    saysHi("ssh2 with no-delay", async () => {
      const channel = await promisify(client.exec).call(client, COMMAND_LINE);
      let output = "";
      await once(
        channel.on("data", (data) => {
          output += data;
        }),
        "close",
      );
      return output;
    }),
    saysHi(
      "node-ssh",
      async () => (await wrapper.execCommand(COMMAND_LINE, { noTrim: true })).stdout,
    ),
  ];
}

const commandOverSsh = (roundTripMs) => (context) =>
  withCleanup(async (defer) => {
    const target = await startSshd();
    defer(target.stop);
    const relay = roundTripMs && (await startRelay(target.port, { delay: roundTripMs / 2 }));
    if (relay) defer(relay.stop);
    const { port } = relay || target;
    const args = ["-p", `${port}`, ...target.args];
    const shared = await openControlMaster(args, defer);
    const figures = await context.compare([
      ours(await openOn(ssh("target", { args }), context, defer)),
      saysHi("ControlMaster", async () => (await exec("ssh", [...shared, COMMAND_LINE])).stdout),
      ...(await libraries(target, port, defer)),
    ]);
    const [own, master, , nodeSsh] = figures;
    const trips = { name: "round trips", value: own.value / roundTripMs };
    const targets = relay
      ? [atMost(1.25, trips), faster(2, own, master), faster(2, own, nodeSsh)]
      : [];
    return { figures, targets };
  });

const commandInContainer = (context) =>
  withCleanup(async (defer) => {
    const { args, stop } = await startContainer();
    defer(stop);
    const words = [...args, "exec", "-w", "/tmp", "-e", "NAME=x", "box", "/bin/echo", "hi"];
    const figures = await context.compare([
      ours(await openOn(container("box", { engine: "podman", args }), context, defer)),
      saysHi("podman exec", async () => (await exec("podman", words)).stdout),
    ]);
    return { figures, targets: [faster(30, ...figures)] };
  });

/** Runs `ssh` with a file as its input or output, or else counts its output. */
async function plainSsh(args, { from, to }) {
  const files = [from && fs.openSync(from, "r"), to && fs.openSync(to, "w")];
  const child = spawn("ssh", args, {
    stdio: [files[0] ?? "ignore", files[1] ?? "pipe", "inherit"],
  });
  for (const file of files) if (file) fs.closeSync(file);
  let bytes = 0;
  child.stdout?.on("data", (data) => {
    bytes += data.length;
  });
  await once(child, "close");
  return bytes;
}

const bulk = (kind) => (context) =>
  withCleanup(async (defer) => {
    const target = await startSshd();
    defer(target.stop);
    const shell = await openOn(ssh("target", { args: target.args }), context, defer);
    const shared = await openControlMaster(target.args, defer);
    const size = (context.quick ? 16 : 64) * MIB;
    const [source, copy, uploaded] = [
      resolve("source"),
      resolve("copy"),
      `${target.root}/tmp/copy`,
    ];
    for (const path of [source, `${target.root}/tmp/source`])
      fs.writeFileSync(path, Buffer.alloc(size, "x"));
    const cat = [...shared, "cat /tmp/source"];
    /** Each copy is new, since a file system may flush one that replaces another. */
    const making = (path, action) => async () => {
      await action();
      const written = fs.statSync(path).size;
      fs.rmSync(path);
      return written;
    };
    const calls = {
      "shell-next output": async () => (await shell.run(argv`cat /tmp/source`)).stdout.received,
      "ssh output": () => plainSsh(cat, {}),
      "shell-next upload": making(uploaded, () => shell.upload(source, "/tmp/copy")),
      "ssh upload": making(uploaded, () =>
        plainSsh([...shared, "cat >/tmp/copy"], { from: source }),
      ),
      "shell-next download": making(copy, () => shell.download("/tmp/source", copy)),
      "ssh download": making(copy, () => plainSsh(cat, { to: copy })),
    };
    const figures = await context.compare(
      [
        ["shell-next", calls[`shell-next ${kind}`]],
        ["ssh with cat", calls[`ssh ${kind}`]],
      ].map(([name, call]) => ({ name, call, expected: size })),
    );
    return { figures, targets: [within(1.25, ...figures)] };
  });

const COMMAND = "`/bin/echo hi` with `cwd` and `env`";

export const rows = [
  { id: "ssh-loopback", title: `${COMMAND}, over SSH`, needs: ["sshd"], run: commandOverSsh(0) },
  {
    id: "ssh-distant",
    title: `${COMMAND}, over SSH with a ${ROUND_TRIP_MS} ms round trip`,
    needs: ["sshd"],
    run: commandOverSsh(ROUND_TRIP_MS),
  },
  {
    id: "container",
    title: `${COMMAND}, in a container`,
    needs: ["podman"],
    run: commandInContainer,
  },
  ...["output", "upload", "download"].map((kind) => ({
    id: `ssh-${kind}`,
    title: `64 MiB of ${kind}, over SSH`,
    needs: ["sshd"],
    run: bulk(kind),
  })),
];
