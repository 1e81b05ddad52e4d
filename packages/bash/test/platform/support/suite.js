// The app that is run on each system. Its argument is JSON: which tests to run, and what should hold.
import { bash } from "@shell-next/bash";
import { describeDriverContract } from "@shell-next/contract-tests";
import { SessionScript, useShellSession } from "@shell-next/core";
import { describe, expect, runAll, test } from "vitest";
import { BASH_SYNTAX } from "../../support/contract-syntax.js";
import cases from "../../support/hard-cases.json";
import { openSession, runSteps } from "../../support/sessions.js";
import { describeDifferences } from "./differences.js";

const { only = "", except = "^$", lacks = [], withMock, job, script } = JSON.parse(process.argv[2]);
// The contract's programs are Node's, whatever runs the host.
const runtime = process.execPath;
process.execPath = process.env.NODE_PROGRAM;
const backend = bash();
const shell = await useShellSession({ backend });

if (script) {
  if (job) await shell.background(new SessionScript(job));
  await shell.run(new SessionScript(script));
} else {
  // What the system can do is known only once a session is open, and that selects the contract's tests.
  const { capabilities } = shell;
  await shell.close();
  test("capabilities", () => {
    expect(capabilities).toEqual({
      ...backend.capabilities,
      ...Object.fromEntries(lacks.map((name) => [name, false])),
    });
  });
  describeDriverContract({ backend: { ...backend, capabilities }, syntax: BASH_SYNTAX });
  if (withMock) await import("../../../../mock/test/contract.test.js");
  describe("hard cases", () => {
    for (const [name, steps] of Object.entries(cases)) {
      test(name, async () => runSteps(await openSession(), steps));
    }
  });
  describe("differences", () => describeDifferences(capabilities, runtime));
  await runAll((name) => new RegExp(only).test(name) && !new RegExp(except).test(name));
}
