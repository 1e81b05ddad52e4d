import { once } from "node:events";
import * as fs from "node:fs";
import { join } from "node:path";
import { argv, SessionScript } from "@shell-next/core";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { needs } from "../../../../scripts/test/tools.js";
import { ELEVATED } from "../../../bash/test/sudo/support/sessions.js";
import { defineMachine } from "../../src/machine/machine.js";
import { startRelay } from "../support/relay.js";
import { expectClean, openOn, sharedFolder, useSshd } from "../support/sessions.js";

const AMPLE = { timeout: 30_000 };
const TERMINAL = { terminal: true };
const SIZE = { columns: 80, rows: 24 };
const WORK = new SessionScript("echo before; sleep 600");

const shown = (result) => Buffer.from(result.terminal.tail).toString();

describe("a terminal's own connection", needs("sshd"), () => {
  const target = useSshd();

  async function relayed() {
    const relay = await startRelay(target.port);
    onTestFinished(relay.stop);
    return relay;
  }

  /** The target, with other options for a terminal's `ssh`, whose process ids are noted in a file. */
  function withTerminalOptions(args) {
    const pids = join(sharedFolder(target), "pids");
    const ssh = (mode, command) => [
      ...["ssh", ...mode, ...target.args, "target"],
      `exec ${command.map((word) => `'${word}'`).join(" ")}`,
    ];
    const machine = defineMachine(
      "target",
      {},
      (command) => ({ argv: ssh(["-T"], command) }),
      (command) => ({
        argv: ["sh", "-c", 'echo $$ >"$0"; exec "$@"', pids, ...ssh([...args, "-tt"], command)],
      }),
    );
    return { machine, clientPid: () => Number(fs.readFileSync(pids, "utf8")) };
  }

  test.each(["noisy", "csh"])("shows nothing of the login of %s", async (user) => {
    const { run } = await openOn(target.machine({ user, args: ["-t"] }));
    expect(shown(await run("echo hi", TERMINAL))).toBe("hi\r\n");
  });

  test("can share the session's, sends no TERM, and has no value in any argument", async () => {
    vi.stubEnv("TERM", "host-only");
    const path = `ControlPath=${sharedFolder(target)}/control`;
    const machine = target.machine({ args: ["-o", "ControlMaster=auto", "-o", path] });
    const { shell } = await openOn(machine, { env: { FIRST: "hunter2-a" } });
    const script = new SessionScript('echo "$FIRST $SECOND $TERM"; read -r');
    const options = { ...TERMINAL, stdin: "manual", env: { SECOND: "hunter2-b" } };
    const result = await shell.command(script, options, async (handle) => {
      await handle.expect("\n");
      expect(target.commandLines().join()).not.toContain("hunter2");
      await handle.sendline("");
    });
    expect(result.lines()[0]).toBe("hunter2-a hunter2-b xterm-256color");
    expect([result.status.code, result.terminal.complete]).toEqual([0, true]);
  });

  test("when refused, fails the command in the client's words, and keeps the session", async () => {
    const { run, text } = await openOn(target.machine({ user: "notty" }));
    const result = await run("echo NO", TERMINAL);
    expect(result.outcome).toBe("startup_failure");
    expect(result.error.message).toContain("PTY allocation request failed");
    expect(await text("echo ok")).toBe("ok");
  });

  test("when it reaches another user, runs nothing", async () => {
    const { run } = await openOn(withTerminalOptions(["-l", "guest"]).machine);
    expect((await run("echo NO", TERMINAL)).error.message).toContain("does not see the files");
  });

  test("when it gets no answer, ends at the deadline for preparing, and keeps the session", async () => {
    const relay = await relayed();
    relay.stall();
    const { shell, text } = await openOn(withTerminalOptions(["-p", `${relay.port}`]).machine);
    for (const options of [{}, ELEVATED]) {
      const timeouts = { prepare: 200 };
      const result = await shell.run(argv`echo NO`, { ...TERMINAL, ...options, timeouts });
      expect(result).toMatchObject({ outcome: "timeout", sessionReusable: true });
    }
    expect(await text("echo ok")).toBe("ok");
  });

  test("takes a size that comes while it is being made", async () => {
    const { shell } = await openOn(target.machine());
    const handle = shell.submit(argv`stty size`, TERMINAL);
    await vi.waitUntil(() => handle.snapshot().state === "preparing", { ...AMPLE, interval: 1 });
    handle.resize({ columns: 100, rows: 30 });
    expect((await handle.wait()).text()).toBe("30 100");
  });

  test.each(["cut", "killed"])("when %s, ends the command, and keeps the session", async (how) => {
    const relay = await relayed();
    const { machine, clientPid } = withTerminalOptions(["-p", `${relay.port}`]);
    const { shell, text } = await openOn(machine);
    const handle = shell.submit(WORK, TERMINAL);
    await handle.expect("before\r\n");
    if (how === "cut") relay.cut();
    else process.kill(clientPid(), "SIGKILL");
    const result = await handle.wait();
    expect([result.outcome, result.terminal.end]).toEqual(["output_failure", "failed"]);
    expect(result.error.message).toContain("lost the terminal's connection");
    expect(shown(result)).toBe("before\r\n");
    expect(await text("echo ok")).toBe("ok");
    await vi.waitFor(() => expect(target.commandLines().join()).not.toContain("sleep"), AMPLE);
  });

  test("when silent, does not hold up a stop", async () => {
    const relay = await relayed();
    const { shell } = await openOn(withTerminalOptions(["-p", `${relay.port}`]).machine);
    const handle = shell.submit(WORK, { ...TERMINAL, timeouts: { drain: 0 } });
    await handle.expect("before");
    relay.stall();
    expect(await handle.stop()).toMatchObject({ outcome: "stopped", sessionReusable: true });
  });

  test.each([false, true])(
    "when cut with the main link, loses the session and leaves nothing (guarded: %s)",
    async (guarded) => {
      const relay = await relayed();
      const { shell } = await openOn(target.machine({ args: ["-p", `${relay.port}`] }));
      const handle = shell.submit(new SessionScript("trap '' HUP; echo before; sleep 600"), {
        ...TERMINAL,
        guarded,
      });
      await handle.expect("before\r\n");
      relay.cut();
      const result = await handle.wait();
      expect([result.outcome, shown(result)]).toEqual(["session_lost", "before\r\n"]);
      expect(result.terminal.complete).toBe(false);
      await expectClean(target);
    },
  );

  test("leaves no waiter if the link is cut before its command starts", async () => {
    const relay = await relayed();
    const connection = await target.machine({ args: ["-p", `${relay.port}`] }).connect("123456789");
    const terminal = await connection.openTerminal(SIZE);
    terminal.output.resume();
    relay.cut();
    expect((await terminal.ended).message).toContain("lost the link");
    await terminal.close();
    await expect(connection.openTerminal(SIZE)).rejects.toThrow("lost the link");
    await expectClean(target);
  });

  test("holds back output that is not read, and ignores a resize after the end", async () => {
    const connection = await target.machine().connect("123456789");
    const terminal = await connection.openTerminal(SIZE);
    const { output, path } = terminal;
    const args = [
      "-c",
      `exec 1<>${path}; (head -c 3000000 /dev/zero; stty size <&1) & read -r line <&1`,
    ];
    const child = await connection.spawn({ file: "/bin/sh", args, env: {}, terminal: path });
    await vi.waitFor(
      () => expect(output.readableLength).toBeGreaterThanOrEqual(output.readableHighWaterMark),
      AMPLE,
    );
    terminal.letGo();
    terminal.resize({ columns: 1, rows: 1 });
    expect(output.readableLength).toBeLessThan(1_000_000);
    const chunks = [];
    await once(
      output.on("data", (data) => chunks.push(data)),
      "end",
    );
    expect(Buffer.concat(chunks).subarray(2_999_999).toString()).toBe("\x0024 80\r\n");
    await child.kill();
    await connection.close();
  });
});
