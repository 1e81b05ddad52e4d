import { randomBytes } from "node:crypto";
import { ProcessCommand, SessionScript, SessionStartupError } from "@shell-next/core";
import { container } from "@shell-next/remote";
import { describe, expect, test } from "vitest";
import { needs } from "../../../../scripts/test/tools.js";
import { expectClean, openOn, useContainer } from "../support/sessions.js";

describe("container(), with nothing but BusyBox and Bash", needs("podman"), () => {
  const target = useContainer();

  test("runs as the given user, and leaves nothing", async () => {
    const { shell, text } = await openOn(target.machine({ user: "guest" }));
    expect(await text("(setsid sleep 600 >/dev/null 2>&1 &); id -un")).toBe("guest");
    expect((await shell.close()).contained).toBe(true);
    await expectClean(target);
  });

  test("carries megabytes of any bytes both ways", async () => {
    const { shell } = await openOn(target.machine());
    const input = randomBytes(6_000_000);
    const capture = { tailBytes: input.length };
    const result = await shell.run(new ProcessCommand("cat"), { input, capture, check: true });
    expect(input.equals(result.stdout.tail)).toBe(true);
  });

  test("runs a script too long for one block", async () => {
    const { text } = await openOn(target.machine());
    expect(await text(`echo first\n# ${"é".repeat(400_000)}\necho last`)).toBe("first\nlast");
  });

  test("an unknown container is an error in the engine's words", async () => {
    const opening = openOn(container("other", { engine: "podman", args: target.args }));
    await expect(opening).rejects.toThrow(SessionStartupError);
    await expect(opening).rejects.toThrow("no such container");
  });

  test("stopping the container loses the session, and refuses new ones", async () => {
    const { shell } = await openOn(target.machine());
    const handle = shell.submit(new SessionScript("echo before; sleep 600"));
    await handle.expect("before");
    await target.halt();
    const result = await handle.wait();
    expect([result.outcome, result.stdoutStr()]).toEqual(["session_lost", "before\n"]);
    await expect(openOn(target.machine())).rejects.toThrow("running containers");
  });
});
