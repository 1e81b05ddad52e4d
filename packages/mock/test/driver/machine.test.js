import { bash } from "@shell-next/bash";
import { useShellSession } from "@shell-next/core";
import { MockScenario, recordScenario } from "@shell-next/mock";
import { expect, test, vi } from "vitest";
import { scriptedBackend } from "../support/scripted-backend.js";
import { mock, mockTool, open, TOOL } from "../support/sessions.js";

const machine = () => ({
  name: "ssh web1",
  capabilities: { terminalMode: false },
  connect: vi.fn(),
});
const stateOf = async (shell) => [await shell.getCwd(), await shell.getEnv()];

test("a session on another machine makes no connection, and gets nothing of the host's", async () => {
  const target = machine();
  const { shell } = await mockTool(
    { stdout: "ok" },
    {},
    { backend: bash({ machine: target }), env: { A: "b" } },
  );
  expect((await shell.run(TOOL)).text()).toBe("ok");
  expect(await stateOf(shell)).toEqual(["/", { A: "b" }]);
  expect(shell.capabilities.terminalMode).toBe(false);
  expect(target.connect).not.toHaveBeenCalled();
});

test("the scenario can give that machine a folder and variables", async () => {
  const options = { cwd: "/home/deploy", env: { USER: "deploy" } };
  const { shell } = await mock([], options, { backend: bash({ machine: machine() }), cwd: "app" });
  expect(await stateOf(shell)).toEqual(["/home/deploy/app", { USER: "deploy" }]);
});

test("its recorded variables owe nothing to the host's", async () => {
  const remote = { PATH: process.env.PATH, USER: "deploy" };
  const backend = scriptedBackend(() => {}, {
    driver: { getEnvironment: async () => remote },
    members: { settings: { machine: "ssh web1" } },
  });
  const json = await recordScenario({ backend }, (config) =>
    useShellSession(config, (shell) => shell.getEnv()),
  );
  expect(JSON.parse(json).sessions[0].state[1].unset).toEqual([]);
  expect(await (await open(MockScenario.fromJSON(json), { backend })).getEnv()).toEqual(remote);
});
