import { setImmediate } from "node:timers/promises";
import { ProcessCommand, SessionScript } from "@shell-next/core";
import { launcher } from "@shell-next/remote";
import { describe, expect, test, vi } from "vitest";
import { needs } from "../../../../scripts/test/tools.js";
import { Link } from "../../src/link/link.js";
import { openOn } from "../support/sessions.js";

const OVERRIDES = { cwd: "/tmp", env: { NAME: "Ada" } };

describe("one round trip is enough for", needs("linux"), () => {
  test.each([
    ["a script", new SessionScript("echo hi"), {}, "hi"],
    ["a program", new ProcessCommand("echo", ["hi"]), {}, "hi"],
    ["a script with cwd and env", new SessionScript("echo $PWD $NAME"), OVERRIDES, "/tmp Ada"],
    ["a program with cwd and env", new ProcessCommand("printenv", ["NAME"]), OVERRIDES, "Ada"],
    ["a command with input", new ProcessCommand("cat"), { input: "hi" }, "hi"],
  ])("%s", async (_, command, options, output) => {
    const { shell, text } = await openOn(launcher(["env"]));
    await text("source /dev/null; set -euo pipefail");
    const running = shell.run(command, options);
    await setImmediate();
    // Nothing more reaches the machine, so whatever waited for an answer before it was sent is lost.
    const spies = [
      vi.spyOn(Link.prototype, "order").mockImplementation(() => {}),
      vi.spyOn(Link.prototype, "call").mockRejectedValue(new Error("a second round trip")),
    ];
    const result = await running.finally(() => spies.map((spy) => spy.mockRestore()));
    expect([result.text(), result.stdout.complete]).toEqual([output, true]);
  });
});
