import { inspect } from "node:util";
import { ConfigurationError } from "@shell-next/core";
import { expect } from "vitest";
import type { Statement } from "../harness/harness.js";
import type { Capability, CaseGroup } from "../suite/contract-case.js";

/** Each kind of definition: the capability that promises it, and the statements that make and show one. */
const DEFINITIONS: readonly [Capability, Statement[0], Statement[0]][] = [
  ["shellLocalVariables", "setVariable", "printVariable"],
  ["functions", "defineFunction", "call"],
  ["aliases", "defineAlias", "call"],
];

/** Selects the drivers whose folder and variables the suite can set. */
const WITH_STATE = { portableEnvironment: true, portableWorkingDirectory: true } as const;

/** Copies of a session's state. */
export const CHECKPOINTS: CaseGroup = {
  name: "checkpoints and forks",
  when: { checkpoints: true },
  cases: [
    {
      name: "a checkpoint survives JSON and its session, and config.env applies on top",
      when: WITH_STATE,
      run: async (trial) => {
        const folder = await trial.harness.folder("saved");
        const first = await trial.open({
          cwd: folder,
          env: { SUITE_A: "concealed", SUITE_B: "b" },
        });
        const checkpoint = await first.checkpoint();
        expect(inspect(checkpoint, { depth: null })).not.toContain("concealed");
        await first.close();
        const restore = JSON.parse(JSON.stringify(checkpoint));
        const second = await trial.open({ restore, env: { SUITE_B: "new" } });
        expect(await second.getCwd()).toBe(folder);
        expect(await trial.observe(second, { reportEnv: ["SUITE_A", "SUITE_B"] })).toEqual([
          "concealed",
          "new",
        ]);
      },
    },
    {
      name: "a checkpoint with a malformed state, or of another backend, is refused",
      run: async (trial) => {
        const checkpoint = await trial.shell.checkpoint();
        for (const damage of [{ state: null }, { state: [1] }, { backend: "another" }]) {
          await expect(
            trial.open({ restore: { ...checkpoint, ...damage } }),
          ).rejects.toBeInstanceOf(ConfigurationError);
        }
      },
    },
    {
      name: "a fork has the state as it is now, keeps its changes to itself, and closes with its parent",
      when: WITH_STATE,
      run: async (trial) => {
        const [start, moved] = [
          await trial.harness.folder("start"),
          await trial.harness.folder("moved"),
        ];
        const parent = await trial.open({
          cwd: start,
          env: { SUITE_A: "start", SUITE_B: "start" },
        });
        await parent.chdir(moved);
        await parent.setEnv("SUITE_A", "parent");
        await parent.unsetEnv("SUITE_B");
        const fork = await parent.fork();
        expect(await fork.getCwd()).toBe(moved);
        expect(await trial.observe(fork, { reportEnv: ["SUITE_A", "SUITE_B"] })).toEqual([
          "parent",
          null,
        ]);
        await fork.setEnv("SUITE_A", "fork");
        expect(await parent.getEnv("SUITE_A")).toBe("parent");
        const handle = await trial.startEndless(fork);
        await parent.close();
        expect([fork.snapshot().state, (await handle.wait()).outcome]).toEqual([
          "closed",
          "stopped",
        ]);
        await trial.expectNoSurvivors();
      },
    },
    {
      name: "a fork has what scripts defined",
      when: { sessionScript: true },
      run: async ({ shell, harness }) => {
        const kinds = DEFINITIONS.filter(([capability]) => shell.capabilities[capability]);
        const define = kinds.map(([name, verb]): Statement => [verb, `forked_${name}`, name]);
        await shell.run(harness.script([["print", "defining"], ...define]), { check: true });
        const fork = await shell.fork();
        const show = kinds.map(([name, , verb]): Statement => [verb, `forked_${name}`]);
        const result = await fork.run(harness.script([["print", "showing"], ...show]));
        await fork.close();
        expect(result.lines()).toEqual(["showing", ...kinds.map(([name]) => name)]);
      },
    },
  ],
};
