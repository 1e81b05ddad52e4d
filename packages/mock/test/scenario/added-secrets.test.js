import { bash } from "@shell-next/bash";
import { useShellSession } from "@shell-next/core";
import { MockScenario, MockShellSession } from "@shell-next/mock";
import { expect, test } from "vitest";

test("an added secret is hidden in the history, in earlier calls too", async () => {
  const scenario = new MockScenario();
  const config = { backend: bash(), _sessionCls: MockShellSession.configured(scenario) };
  await useShellSession(config, async (shell) => {
    await shell.setEnv("TOKEN", "t0ken");
    shell.addSecret("t0ken");
  });
  expect(scenario.calls.filter((call) => call.value)).toMatchObject([
    { type: "setEnv", value: "***" },
    { type: "addSecret", value: "***" },
  ]);
});
