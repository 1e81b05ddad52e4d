import { createHash } from "node:crypto";
import { once } from "node:events";
import { mkdir, mkdtemp, realpath, rm, writeFile } from "node:fs/promises";
import { createServer, type Socket } from "node:net";
import { tmpdir } from "node:os";
import { join, sep } from "node:path";
import { ProcessCommand, SessionScript } from "@shell-next/core";
import type { ContractHarness, ProgramStep, ScriptSyntax, Statement } from "./harness.js";
import player from "./player.cjs?raw";

/** By path separator: what goes before a local socket's path, and what no folder's name can hold. */
const PLATFORMS = {
  "/": { socketPrefix: "", forbidden: /\//g },
  "\\": { socketPrefix: "\\\\.\\pipe\\", forbidden: /[\\/"\n]/g },
} as const;

/** How often to try removing the folder, which Windows refuses for a moment after a process ends. */
const REMOVAL_RETRIES: number = 10;

/**
 * Prepares a step for the command line.
 *
 * @param step - The step.
 * @returns Plain JSON, in which input of any size is only a digest.
 */
function encodeStep(step: ProgramStep): object {
  if ("emit" in step) return { ...step, emit: Buffer.from(step.emit).toString("base64") };
  if (!("read" in step)) return step;
  const digest = createHash("sha256").update(step.read).digest("hex");
  return { read: { length: Buffer.byteLength(step.read), digest } };
}

/**
 * Writes one statement.
 *
 * @param syntax - The shell's language.
 * @param statement - The statement.
 * @returns A line of script.
 * @throws {TypeError} When the driver claims a capability that its syntax cannot exercise.
 */
function writeStatement(syntax: ScriptSyntax | undefined, statement: Statement): string {
  const [verb, ...words] = statement;
  if (verb === "call") return words.join(" ");
  const method: ((...words: string[]) => string) | undefined = syntax?.[verb];
  if (method) return method.apply(syntax, words);
  throw new TypeError(`The backend's capabilities select a test that needs syntax.${verb}`);
}

/**
 * Makes the default harness, for a driver on this machine. Programs run on the host's own Node, with
 * their steps in hexadecimal, which no shell interprets.
 *
 * @param syntax - The shell's language, if it runs scripts.
 * @returns The harness, which owns a temporary folder until it is disposed of.
 */
export async function createNodeHarness(syntax?: ScriptSyntax): Promise<ContractHarness> {
  const { socketPrefix, forbidden } = PLATFORMS[sep];
  const root = await realpath(await mkdtemp(join(tmpdir(), "contract-")));
  const playerPath = join(root, "player.cjs");
  await writeFile(playerPath, player);

  // A program is alive for as long as its connection is, so no process id is ever needed.
  const beacon = socketPrefix + join(root, "beacon");
  const alive = new Set<Socket>();
  const server = createServer((socket) => {
    const forget = (): boolean => alive.delete(socket);
    alive.add(socket.on("error", forget).on("close", forget).resume().unref());
    socket.write("!");
  });
  await once(server.listen(beacon).unref(), "listening");

  return {
    program: (steps, args = []) => {
      const task = Buffer.from(JSON.stringify({ steps: steps.map(encodeStep), beacon }));
      return new ProcessCommand(process.execPath, [playerPath, task.toString("hex"), ...args]);
    },
    script: (statements) =>
      new SessionScript(
        statements.map((statement) => writeStatement(syntax, statement)).join("\n"),
      ),
    missingProgram: () => new ProcessCommand("no-such-program-anywhere"),
    folder: async (name) => {
      const path = join(root, name.replace(forbidden, "_"));
      await mkdir(path, { recursive: true });
      return path;
    },
    missingFolder: () => join(root, "missing"),
    survivors: () => alive.size,
    dispose: async () => {
      for (const socket of alive) socket.destroy();
      server.close();
      await rm(root, { recursive: true, force: true, maxRetries: REMOVAL_RETRIES });
    },
  };
}
