// A coding agent's shell, as a Model Context Protocol server on stdio. Each command gets a yield time
// in which to end, its output fits a context, and no command can cost the session.
import { stripVTControlCharacters } from "node:util";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { bash } from "@shell-next/bash";
import { SessionScript, useShellSession, WaitTimeoutError } from "@shell-next/core";
import { z } from "zod";

const shell = await useShellSession({
  backend: bash(),
  capture: { tailBytes: 8000 },
  env: { PAGER: "cat", GIT_PAGER: "cat", EDITOR: "false", VISUAL: "false", GIT_EDITOR: "false" },
});

/** The commands that the model has not seen end, by id. */
const running = new Map();
let lastRun;

function find(id) {
  if (!running.has(id)) throw new Error(`No command with the id ${id} is running`);
  return running.get(id);
}

/** Waits for a command up to the yield time, and says what is new. */
async function report(handle, yieldMs) {
  const result = await handle.wait({ waitTimeout: yieldMs }).catch((error) => {
    if (!(error instanceof WaitTimeoutError)) throw error;
    return handle.detach();
  });
  if (result) running.delete(handle.commandId);
  else running.set(handle.commandId, handle);
  const hasScreen = !result && handle.snapshot().terminal;
  const read = hasScreen ? { text: await handle.screen() } : handle.read({ plain: true });
  const late = shell.lateOutput().map(({ commandId, text }) => `[from ${commandId}] ${text}`);
  const earlier = stripVTControlCharacters(late.join("\n")).trimEnd();
  const parts = [
    earlier.length > 4000 && "[some output of earlier commands omitted]",
    earlier.slice(-4000),
    read.omitted && `[${read.omitted} bytes omitted]`,
    read.text.trimEnd(),
    result ? `[${result.outcome}, code ${result.status.code}]` : `[running: ${handle.commandId}]`,
    result?.stateKept === false && "[its changes to the folder and variables were not kept]",
  ];
  return { content: [{ type: "text", text: parts.filter(Boolean).join("\n") }] };
}

async function run({ script, terminal, yieldMs }) {
  const handle = terminal
    ? await shell.background(new SessionScript(script), { terminal, stdin: "manual" })
    : shell.submit(new SessionScript(script), { guarded: true, mergeStderr: true });
  return report(handle, yieldMs);
}

const server = new McpServer({ name: "shell", version: "1.0.0" });
const tool = (name, description, inputSchema, act) =>
  server.registerTool(name, { description, inputSchema }, act);
const id = z.string().describe("The id of a command that was still running");
const yieldMs = (usual) =>
  z.number().min(0).max(50_000).default(usual).describe("How long to wait");

tool(
  "run",
  "Runs a Bash script. Its folder, variables and functions persist, unless it outlasts yieldMs or has a terminal.",
  {
    script: z.string(),
    terminal: z.boolean().default(false).describe("For a program that needs keys, such as a REPL"),
    yieldMs: yieldMs(10_000),
  },
  // Calls take turns, so that waiting for the session uses up none of a script's yield time.
  (input) => (lastRun = Promise.allSettled([lastRun]).then(() => run(input))),
);

tool("poll", "Gives a running command's new output.", { id, yieldMs: yieldMs(1000) }, (input) =>
  report(find(input.id), input.yieldMs),
);

tool(
  "send_keys",
  "Types into a command that has a terminal. Enter is \\r, and Ctrl-C is \\u0003.",
  { id, keys: z.string(), yieldMs: yieldMs(1000) },
  (input) => {
    const sent = find(input.id).send(input.keys);
    const reply = report(find(input.id), input.yieldMs);
    // A program that reads nothing would hold the keys back past the yield time.
    return Promise.race([reply, sent.then(() => reply)]);
  },
);

tool("stop", "Ends a running command, and all that it started.", { id }, (input) => {
  const handle = find(input.id);
  return handle.stop().then(() => report(handle, 0));
});

process.stdin.once("end", () => shell.close());
await server.connect(new StdioServerTransport());
