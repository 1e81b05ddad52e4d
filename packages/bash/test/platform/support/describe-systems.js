import { expect, test } from "vitest";
import { needs } from "../../../../../scripts/test/tools.js";
import { tempFolder } from "../../support/sessions.js";
import { bundleSuite, runSuite, SYSTEMS } from "./systems.js";

/** Registers one test for each named system, which runs the suite there. */
export function describeSystems(...names) {
  for (const name of names) {
    const system = SYSTEMS[name];
    const options = { ...needs("linux", "bash", ...system.needs), timeout: 900_000 };
    test(`Bash sessions work on ${name}`, options, async ({ signal }) => {
      const folder = tempFolder();
      await bundleSuite(folder);
      const { code, stderr, results } = await runSuite(system, folder, signal);
      expect(results.filter(({ error }) => error)).toEqual([]);
      expect(code, stderr).toBe(0);
      expect(results.length).toBeGreaterThan(system.only ? 10 : 140);
    });
  }
}
