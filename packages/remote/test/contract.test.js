import { bash } from "@shell-next/bash";
import { describeDriverContract } from "@shell-next/contract-tests";
import { describe, test } from "vitest";
import { needs } from "../../../scripts/test/tools.js";
import { BASH_SYNTAX } from "../../bash/test/support/contract-syntax.js";
import { expectClean, useContainer, useSshd } from "./support/sessions.js";

for (const [title, need, useTarget] of [
  ["over SSH", "sshd", useSshd],
  // The suite's test program runs on Node. The agent and the shell have only BusyBox and Bash.
  ["in a BusyBox container", "podman", () => useContainer(process.execPath)],
]) {
  describe(title, needs(need), () => {
    const target = useTarget();
    describeDriverContract({ backend: bash({ machine: target.lazyMachine }), syntax: BASH_SYNTAX });
    describe("afterwards", () => test("nothing is left there", () => expectClean(target)));
  });
}
