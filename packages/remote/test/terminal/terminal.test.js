import { argv, InputPlan, SessionScript } from "@shell-next/core";
import { describe, expect, test } from "vitest";
import { needs } from "../../../../scripts/test/tools.js";
import { expectClean, openOn, sharedFolder, useContainer, useSshd } from "../support/sessions.js";

const TERMINAL = { terminal: true };
const MANUAL = { terminal: true, stdin: "manual" };

describe.each([
  ["over SSH", "sshd", useSshd],
  ["in a BusyBox container", "podman", useContainer],
])("a terminal %s", (_, need, useTarget) => {
  describe("as an ordinary user", needs(need), () => {
    const target = useTarget();
    const open = (config) =>
      openOn(target.machine({ user: "guest" }), { cwd: sharedFolder(target), ...config });

    test("has the session's state, and reads a password from /dev/tty without echo", async () => {
      const { run } = await open();
      await run("prompt=Password");
      const stdin = new InputPlan([{ expect: "Password: " }, { sendline: "hunter2" }]);
      const text = 'read -rsp "$prompt: " word </dev/tty; echo "[${#word}]" $TERM >&2; exit 3';
      const result = await run(text, { terminal: true, stdin });
      expect(result.text()).toMatch(/^Password: \[7\] xterm/);
      expect([result.status.code, result.terminal.complete]).toEqual([3, true]);
      expect((await run("(: </dev/tty)")).success).toBe(false);
    });

    test("is a job's own, signals a resize, and passes on Ctrl-C and the clients' escape keys", async () => {
      const { shell, text } = await open();
      const script = `
        trap 'stty size' WINCH; echo ready
        until [[ $(stty size) == '50 132' ]]; do sleep .01; done
        stty -echo -ixon; echo type; head -n 2 | od -An -tx1; sh -c 'echo sleeping; exec sleep 600'; echo NO`;
      const job = await shell.background(new SessionScript(script), MANUAL);
      await job.expect("ready");
      expect(await text("echo free")).toBe("free");
      job.resize({ columns: 132, rows: 50 });
      await job.expect("type");
      await job.send("\n~.\x10");
      await job.send("\x11\n");
      await job.expect("sleeping");
      await job.send("\x03");
      const result = await job.wait();
      expect(result.lines()).toContain("50 132");
      expect(result.lines().slice(-2)).toEqual([" 0a 7e 2e 10 11 0a", "sleeping"]);
      expect(result.status.code).toBe(130);
    });

    test("loses no output, and is hung up on a process that keeps it", async () => {
      const { run, shell } = await open({ capture: { tailBytes: 2e6 } });
      const late = "{ until [[ -e go ]]; do sleep .01; done; echo LATE; echo $? >wrote; } &";
      const result = await run(`${late} seq 30000`, { ...TERMINAL, timeouts: { drain: 100 } });
      expect(result.lines()).toEqual(Array.from({ length: 30_000 }, (_, at) => `${at + 1}`));
      expect(result.terminal.complete).toBe(false);
      const next = await run(": >go; until [[ -s wrote ]]; do sleep .01; done; cat wrote");
      expect(next.text()).toBe("1");
      expect((await shell.close()).contained).toBe(true);
    });

    test("waits for the output of a process that soon lets it go", async () => {
      const { run } = await open();
      const result = await run("(sleep .2; echo late) & echo first", {
        ...TERMINAL,
        timeouts: { drain: 30_000 },
      });
      expect([result.lines(), result.terminal.complete]).toEqual([["first", "late"], true]);
    });

    test("costs no session when a guarded command is forced", async () => {
      const { shell, text } = await open();
      const program = argv`sh -c ${"trap '' INT TERM HUP; echo ready; exec sleep 600"}`;
      const handle = shell.submit(program, {
        ...MANUAL,
        guarded: true,
        timeouts: { softStop: 50 },
      });
      await handle.expect("ready");
      const result = await handle.stop();
      expect(result).toMatchObject({
        outcome: "stopped",
        cleanup: { forced: true, contained: true },
      });
      expect([result.text(), await text("echo ok")]).toEqual(["ready", "ok"]);
    });

    test("leaves no waiter if the agent ends before its command starts", async () => {
      const connection = await target.machine().connect("123456789");
      const terminal = await connection.openTerminal({ columns: 80, rows: 24 });
      await connection.close();
      expect(await terminal.exited).toBeInstanceOf(Error);
      await expectClean(target);
    });

    test("leaves nothing there, even if it is open when the session is closed", async () => {
      const { shell } = await open();
      await (await shell.background(argv`sh -c ${"echo ready; cat"}`, MANUAL)).expect("ready");
      expect((await shell.close()).contained).toBe(true);
      await expectClean(target);
    });
  });
});
