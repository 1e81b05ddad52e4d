import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { onTestFinished } from "vitest";
import { localMachine } from "../../src/local/machine.js";
import { PosixEnclosure } from "../../src/posix/enclosure.js";
import { isRunning } from "./platform-rig.js";

/** Whether a process runs. A zombie does not. */
export const runs = async (pid) => isRunning(pid);

/**
 * Opens an enclosure with Bash as its interpreter. `ask` sends a line of code, and resolves to the
 * next line printed, as a number. Whatever is left is killed when the test ends.
 */
export async function openShell({ table, machine = localMachine } = {}) {
  const connect = async (prefix) => {
    const connection = await machine.connect(prefix);
    return { ...connection, processes: table ?? connection.processes };
  };
  return startShell(await PosixEnclosure.open({ connect }), true);
}

/** Starts one more Bash in an enclosure. */
export async function startShell(enclosure, ownsEnclosure = false) {
  const shell = spawn("bash", ["--norc"], { detached: true, stdio: ["pipe", "pipe", "ignore"] });
  onTestFinished(async () => {
    await enclosure.terminate();
    shell.kill("SIGKILL");
    if (ownsEnclosure) await enclosure.dispose();
  });
  await enclosure.adopt(shell.pid);
  const lines = createInterface(shell.stdout)[Symbol.asyncIterator]();
  const next = async () => (await lines.next()).value;
  const ask = async (code) => {
    shell.stdin.write(`${code}\n`);
    return Number(await next());
  };
  return { enclosure, shell, ask, next };
}

/** Code for a program that prints its id once `setup` is done, and then sleeps. */
export const sleeper = (setup = ":") => `sh -c '${setup}; echo $$; exec sleep 60'`;

/** The ids of a scope's members. */
export async function membersOf(scope) {
  return (await scope.look()).members.map((member) => member.pid);
}
