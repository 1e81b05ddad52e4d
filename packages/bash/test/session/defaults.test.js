import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { ProcessCommand, SessionScript } from "@shell-next/core";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { needs } from "../../../../scripts/test/tools.js";
import { openSession, tempFolder } from "../support/sessions.js";

const SLEEPER = new SessionScript("echo go; sleep 60");

/** Keeps the event loop from turning, without using the processor. */
const block = (ms) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);

describe("the frontend over a real Bash", needs("bash"), () => {
  test("a program that needs three seconds to shut down gets them by default", async () => {
    const { shell } = await openSession();
    const code = `const end = () => setTimeout(() => (console.log("saved"), process.exit()), 3000);
      process.on("SIGINT", end).on("SIGTERM", end); console.log("go"); setInterval(() => {}, 1e6);`;
    const handle = shell.submit(new ProcessCommand(process.execPath, ["-e", code]));
    await handle.expect("go");
    const result = await handle.stop();
    expect([result.lines(), result.cleanup.forced, shell.isUsable]).toEqual([
      ["go", "saved"],
      false,
      true,
    ]);
  });

  test.each([
    ["before", () => {}],
    ["after", () => sleep(1)],
  ])("an event loop that blocks %s the asking forces nothing", async (_, pause) => {
    const { shell } = await openSession();
    const handle = shell.submit(SLEEPER, { timeouts: { softStop: 1500 } });
    await handle.expect("go");
    const stopping = handle.stop();
    await pause();
    block(1600);
    expect(await stopping).toMatchObject({ cleanup: { forced: false }, sessionReusable: true });
  });

  test.each(["sleep 60 | cat", "x=$(sleep 60)", "sleep 60 & wait", "read -r x", "! (sleep 60; :)"])(
    "a stopped `%s` has no code",
    async (text) => {
      const { shell } = await openSession();
      for (const isolated of [false, true]) {
        const handle = shell.submit(new SessionScript(`echo go; ${text}`), {
          isolated,
          stdin: "manual",
        });
        await handle.expect("go");
        expect((await handle.stop()).status).toEqual({ code: null });
      }
    },
  );

  test("a job whose session is forced is lost with it", async () => {
    const { shell } = await openSession();
    const job = await shell.background(SLEEPER);
    const deaf = new ProcessCommand("sh", ["-c", "trap '' INT TERM; echo go; sleep 60"]);
    const handle = shell.submit(deaf, { timeouts: { softStop: 50 } });
    await handle.expect("go");
    await handle.stop();
    expect(await job.wait()).toMatchObject({ outcome: "session_lost", status: { code: null } });
  });

  test("option env takes all of process.env, and cwd a file URL", async () => {
    onTestFinished(() => vi.unstubAllEnvs());
    const host = {
      _: "/bin/node",
      "a.b": "1",
      "BASH_FUNC_f%%": "() { :\n}",
      SHELLOPTS: "braceexpand",
      UID: "7",
    };
    for (const [name, value] of Object.entries(host)) vi.stubEnv(name, value);
    const [{ shell }, folder] = [await openSession(), tempFolder()];
    const options = { env: { ...process.env, CI: "yes" }, cwd: pathToFileURL(folder), check: true };
    const text = 'echo "$CI $PWD"';
    for (const command of [new SessionScript(text), new ProcessCommand("sh", ["-c", text])])
      expect((await shell.run(command, options)).text()).toBe(`yes ${folder}`);
  });

  test.each(["no", "t", "shell"])(
    "the password %j is not masked in our own words",
    async (sudoPassword) => {
      const messages = async (config) => {
        const { shell, run } = await openSession(config);
        const errors = [
          (await shell.run(new ProcessCommand("QQQ"))).error,
          (await run(":", { cwd: "/QQQ" })).error,
          await shell.setEnv("A.B", "").catch((error) => error),
          (await run("kill -9 $$")).error,
        ];
        // Bash's own complaints are output like any other, and are masked.
        return errors.map((error) => error.message.split("\n")[0].replace(/(QQQ): .*/, "$1"));
      };
      expect(await messages({ sudoPassword })).toEqual(await messages({}));
    },
  );
});
