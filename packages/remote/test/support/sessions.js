import * as fs from "node:fs";
import { join } from "node:path";
import { bash } from "@shell-next/bash";
import { SessionScript, useShellSession } from "@shell-next/core";
import { container, ssh } from "@shell-next/remote";
import { afterAll, beforeAll, expect, onTestFinished, vi } from "vitest";
import { makeSharedFolder, startContainer, startSshd } from "./targets.js";

/** What a program of the host's needs in order to run in a container. */
const LIBRARIES = ["/lib/x86_64-linux-gnu", "/lib64"];

/**
 * Runs a target for the tests of a suite. The host's temporary folder is one that the target sees
 * too, but does not use as its own. `machine(options)` can be called before the target has started.
 */
function useTarget(start, makeMachine) {
  const target = {};
  beforeAll(async () => {
    target.shared = makeSharedFolder();
    Object.assign(target, await start(target.shared));
    vi.stubEnv("TMPDIR", target.shared);
  });
  afterAll(async () => {
    vi.unstubAllEnvs();
    await target.stop();
    fs.rmSync(target.shared, { recursive: true, force: true });
  });
  target.machine = (options) => makeMachine(target, options);
  target.lazyMachine = {
    ...ssh("target"),
    connect: (...args) => target.machine().connect(...args),
  };
  return target;
}

export const useSshd = () =>
  useTarget(startSshd, (target, { user = "root", args = [], ...options } = {}) =>
    ssh(`${user}@target`, { args: [...args, ...target.args], ...options }),
  );

/** `programs` are the host's, for tests that run something which BusyBox lacks. */
export const useContainer = (...programs) =>
  useTarget(
    (shared) => startContainer([shared, ...programs, ...(programs.length > 0 ? LIBRARIES : [])]),
    (target, options) => container("box", { engine: "podman", args: target.args, ...options }),
  );

/** A folder that the host and the target both see, and that goes when the test ends. */
export function sharedFolder(target) {
  const folder = fs.mkdtempSync(join(target.shared, "test-"));
  fs.chmodSync(folder, 0o777);
  onTestFinished(() => fs.rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Opens a session on a machine; it is closed when the test ends. */
export async function openOn(machine, { executable, ...config } = {}) {
  const shell = await useShellSession({ backend: bash({ machine, executable }), ...config });
  onTestFinished(() => shell.close());
  const run = (text, options) => shell.run(new SessionScript(text), options);
  const text = async (script, options) => (await run(script, { check: true, ...options })).text();
  return { shell, cwd: config.cwd, run, text };
}

/** Waits until a target has only the processes and temporary files that it started with. */
export function expectClean(target) {
  return vi.waitFor(() => expect(target.leftovers()).toEqual([]), { timeout: 30_000 });
}
