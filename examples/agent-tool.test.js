import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { needs } from "../scripts/test/tools.js";

const SERVER = fileURLToPath(new URL("agent-tool.js", import.meta.url));
const EXITED = "[exited, code 0]";
const PATIENT = { timeout: 20_000 };

describe("the agent's shell server", needs("bash", "git"), () => {
  const client = new Client({ name: "test", version: "1.0.0" });
  let cwd;
  const call = async (name, input) =>
    (await client.callTool({ name, arguments: input })).content[0].text;
  const run = (script, options) => call("run", { script, ...options });
  const idOf = (report) => report.match(/\[running: (.+)\]/)[1];
  const poll = (id) => () => call("poll", { id, yieldMs: 20 });

  beforeAll(async () => {
    cwd = realpathSync(mkdtempSync(join(tmpdir(), "agent-")));
    await client.connect(
      new StdioClientTransport({ command: process.execPath, args: [SERVER], cwd }),
    );
  });
  afterAll(async () => {
    await client.close();
    rmSync(cwd, { recursive: true });
  });

  test("lists its tools", async () => {
    const { tools } = await client.listTools();
    expect(tools.map(({ name }) => name)).toEqual(["run", "poll", "send_keys", "stop"]);
  });

  test("keeps the state, whatever a script does to its shell", async () => {
    expect(await run("mkdir app; cd app; stage=one; exit 3")).toBe("[exited, code 3]");
    expect(await run("stage=two; kill -9 $$")).toContain("were not kept");
    expect(await run('echo "$stage in $PWD"')).toBe(`one in ${cwd}/app\n${EXITED}`);
  });

  test("bounds output, and cleans it", async () => {
    expect(await run("seq 100000")).toMatch(/^\[58\d{4} bytes omitted\]\n.*\n100000\n\[exited/s);
    expect(await run(String.raw`printf '10%%\r\e[32mdone\e[0m\n'`)).toBe(`done\n${EXITED}`);
  });

  test("moves a long command aside, to be polled and stopped", async () => {
    await run("mkfifo next");
    const id = idOf(await run("read -r word <next; echo $word; sleep 600", { yieldMs: 50 }));
    expect(await run("echo later >next")).toBe(EXITED);
    await expect.poll(poll(id), PATIENT).toBe(`later\n[running: ${id}]`);
    expect(await call("stop", { id })).toContain("[stopped, code null]");
    expect(await call("poll", { id })).toContain("No command with the id");
  });

  test("types into a terminal, and shows its screen", async () => {
    const id = idOf(
      await run('read -rp "Name: " name; echo "hello $name"', { terminal: true, yieldMs: 0 }),
    );
    await expect.poll(poll(id), PATIENT).toContain("Name:");
    expect(await call("send_keys", { id, keys: "Ada\r", yieldMs: 20_000 })).toContain(
      `Name: Ada\nhello Ada\n${EXITED}`,
    );
  });

  test.each([false, true])(
    "is not hung by an editor or a pager, with terminal %s",
    async (terminal) => {
      const git = "git -c user.name=example -c user.email=example@example.com";
      await run(`git init -q; ${git} commit -q --allow-empty -m "$(seq 200)"`);
      expect(await run(`${git} commit --allow-empty`, { terminal })).toMatch(
        /editor.*\[exited, code 1\]/s,
      );
      expect(await run("git log -1", { terminal })).toContain(`200\n${EXITED}`);
    },
  );

  test("is not hung by a pager that is asked for by name, or by a read of stdin", async () => {
    expect(await run("cat")).toBe(EXITED);
    const id = idOf(await run("seq 200 | more", { terminal: true, yieldMs: 0 }));
    await expect.poll(poll(id), PATIENT).toContain("--More--");
    expect(await call("send_keys", { id, keys: "q", yieldMs: 20_000 })).toContain(EXITED);
  });

  test("is not hung by keys that nothing reads, and refuses them without a terminal", async () => {
    const id = idOf(await run("sleep 600", { terminal: true, yieldMs: 0 }));
    expect(await call("send_keys", { id, keys: "line\r".repeat(100_000), yieldMs: 20 })).toContain(
      "[running",
    );
    const piped = idOf(await run("sleep 600", { yieldMs: 0 }));
    expect(await call("send_keys", { id: piped, keys: "q" })).toContain("stdin");
  });

  test("gives all that a finished command wrote to its terminal", async () => {
    expect(await run("seq 100", { terminal: true })).toMatch(/^1\n2\n.*\n100\n\[exited/s);
  });

  test("counts a script's yield time from its turn", async () => {
    const first = run("sleep 600", { yieldMs: 2100 });
    expect(await run("sleep 0.05; turn=second", { yieldMs: 2000 })).toBe(EXITED);
    await call("stop", { id: idOf(await first) });
  });

  test("bounds and cleans what several scripts write later", async () => {
    const writer = String.raw`{ read -r <$n; seq 5000; printf '\e[31mred'; : >written$n; } &`;
    await run(`for n in 1 2; do mkfifo $n; done; n=1; ${writer}`);
    await run(`n=2; ${writer}`);
    const report = await run(
      "echo >1; echo >2; until [[ -e written1 && -e written2 ]]; do sleep 0.01; done",
    );
    expect(report).toMatch(/^\[some output of earlier commands omitted\]\n.*\nred\n/s);
    expect(report.length).toBeLessThan(4100);
    await run("wait");
  });

  test("passes on what a script left running writes later", async () => {
    await run("mkfifo go; { read -r <go; echo listening; } &");
    const reports = [await run("echo >go")];
    const runAnother = async () => reports.push(await run(":")) && reports.join("\n");
    await expect.poll(runAnother, PATIENT).toMatch(/\[from .+\] listening/);
  });
});
