import { describe, test } from "vitest";
import { needs, onPath } from "../../../scripts/test/tools.js";
import cases from "../../bash/test/support/hard-cases.json";
import { runSteps } from "../../bash/test/support/sessions.js";
import { expectClean, openOn, sharedFolder, useContainer, useSshd } from "./support/sessions.js";

describe.each([
  ["over SSH", "sshd", useSshd],
  ["in a BusyBox container", "podman", () => useContainer(onPath("flock"))],
])("inputs that break other shell libraries, %s", (_, need, useTarget) => {
  describe("each in a new session", needs(need), () => {
    const target = useTarget();
    for (const [name, steps] of Object.entries(cases)) {
      test(name, async () =>
        runSteps(await openOn(target.machine(), { cwd: sharedFolder(target) }), steps),
      );
    }
    test("leave nothing there", () => expectClean(target));
  });
});
