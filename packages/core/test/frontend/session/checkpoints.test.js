import { readFileSync } from "node:fs";
import { inspect } from "node:util";
import {
  ConfigurationError,
  SessionClosedError,
  SessionConfig,
  SessionStartupError,
  useShellSession,
} from "@shell-next/core";
import { describe, expect, test, vi } from "vitest";
import { settle } from "../../support/manual-clock.js";
import { deferred, job, openPuppet, puppet, rejection } from "../../support/puppet.js";

const TEXT = readFileSync(new URL("../../support/checkpoint-v1.json", import.meta.url), "utf8");
const STORED = JSON.parse(TEXT);
const driver = { checkpoint: async () => STORED.state };

describe("a checkpoint", () => {
  test("is the stored format, deeply frozen, and shows no value", async () => {
    const checkpoint = await (await openPuppet({ driver })).shell.checkpoint();
    expect(JSON.parse(JSON.stringify(checkpoint))).toEqual(STORED);
    expect(Object.isFrozen(checkpoint.state.list)).toBe(true);
    expect(inspect(checkpoint)).toBe("Checkpoint { version: 1, backend: 'puppet' }");
  });

  test("of a large state may take as long as a start", async () => {
    const answers = [deferred(), deferred()];
    const checkpoint = vi.fn(() => answers[checkpoint.mock.calls.length - 1].promise);
    const rig = await openPuppet({ driver: { checkpoint }, startupTimeout: 60_000 });
    const slow = rig.shell.checkpoint();
    await rig.clock.advance(59_999);
    answers[0].resolve(STORED.state);
    expect((await slow).state).toEqual(STORED.state);
    const stuck = rejection(rig.shell.checkpoint());
    await rig.clock.advance(60_000);
    expect((await stuck).message).toContain("did not answer checkpoint within 60000 ms");
  });

  test("of version 1 opens, with the configuration on top", async () => {
    const checkState = vi.fn();
    const rig = await openPuppet({
      restore: STORED,
      cwd: "/x",
      env: { A: "1", B: undefined },
      backend: { checkState },
    });
    expect(rig.context).toMatchObject({ restore: STORED.state, cwd: "/x" });
    expect(checkState.mock.calls).toEqual([[STORED.state]]);
    expect(rig.calls.slice(1)).toEqual([
      { type: "setEnv", name: "A", value: "1" },
      { type: "unsetEnv", name: "B" },
    ]);
  });

  test("counts for a config's equality, and stays out of its JSON and inspect output", () => {
    const { backend } = puppet().config;
    const [config, same] = [STORED, JSON.parse(TEXT)].map(
      (restore) => new SessionConfig({ backend, restore }),
    );
    expect([config.equals(same), config.equals(new SessionConfig({ backend }))]).toEqual([
      true,
      false,
    ]);
    expect(
      JSON.stringify(config) + inspect(config) + inspect({ ...config }, { depth: 9 }),
    ).not.toContain("concealed");
  });

  test.each([
    [TEXT, "pass stored text through JSON.parse first"],
    [Buffer.from(TEXT), "pass stored text through JSON.parse first"],
    [null, "config.restore must be an object, not null"],
    [Promise.resolve(STORED), "config.restore must be an object"],
    [{}, "config.restore is not a checkpoint"],
    [{ ...STORED, version: "1" }, "config.restore.version must be a whole number"],
    [{ ...STORED, version: 2 }, "version 2, and this release reads up to version 1"],
    [{ ...STORED, backend: undefined }, "config.restore.backend must be a string"],
    [{ ...STORED, backend: "cmd" }, "of the cmd backend, which the puppet backend cannot restore"],
    [{ ...STORED, state: undefined }, "config.restore.state must be JSON data"],
    [{ ...STORED, state: 7 }, "not a valid checkpoint: state is a number"],
  ])("that is not valid is refused before a shell starts: %#", async (restore, message) => {
    const checkState = () => {
      throw new TypeError("state is a number");
    };
    const rig = puppet({ restore, backend: { checkState } });
    const error = await rejection(useShellSession(rig.config));
    expect(error).toBeInstanceOf(ConfigurationError);
    expect([error.message, rig.context]).toEqual([expect.stringContaining(message), undefined]);
  });

  test("is checked by a runtime that has states of its own, and not by the backend", async () => {
    const [backend, runtime] = [{ checkState: vi.fn() }, { checkState: vi.fn() }];
    await openPuppet({ restore: STORED, backend, runtime });
    expect([backend.checkState.mock.calls.length, runtime.checkState.mock.calls.length]).toEqual([
      0, 1,
    ]);
  });
});

describe("a fork", () => {
  test("starts from the state alone: the configuration is not applied twice", async () => {
    const rig = puppet({ driver, cwd: "/first", env: { A: "1" }, startup: [job] });
    const opening = useShellSession(rig.config);
    await settle();
    rig.last.exit(0);
    const shell = await opening;
    const fork = await shell.fork();
    expect(rig.context).toMatchObject({ restore: STORED.state, cwd: undefined });
    expect(rig.calls.map((call) => call.type)).toEqual(["open", "run", "fork", "open"]);
    expect(fork.snapshot().sessionId).not.toBe(shell.snapshot().sessionId);
    await shell.close();
  });

  test("many are made at once, beside jobs, under the reject policy", async () => {
    const { shell } = await openPuppet({ driver });
    const making = [shell.fork(), shell.background(job), shell.checkpoint(), shell.fork()];
    await expect(shell.run(job)).rejects.toHaveProperty("code", "SESSION_BUSY");
    expect(await Promise.all(making)).toHaveLength(4);
    shell.submit(job);
    await expect(shell.fork()).rejects.toHaveProperty("code", "SESSION_BUSY");
  });

  test("closes with its parent, whose report includes it; one closed earlier is forgotten", async () => {
    const rig = await openPuppet({ driver });
    const [early, fork] = [await rig.shell.fork(), await rig.shell.fork()];
    const grandchild = await fork.fork();
    const close = vi.fn().mockResolvedValue({ contained: true, forced: false });
    rig.driver.close = close;
    close.mockResolvedValueOnce({ contained: true, forced: false, errors: [new Error("early")] });
    await early.close();
    close.mockResolvedValueOnce({ contained: false, forced: true });
    expect(await rig.shell.close()).toMatchObject({ contained: false, forced: true, errors: [] });
    expect([fork, grandchild].map((each) => each.snapshot().state)).toEqual(["closed", "closed"]);
  });

  test("outlives a parent that breaks", async () => {
    const rig = await openPuppet({ driver });
    const { lost } = rig.context;
    const fork = await rig.shell.fork();
    lost(new Error("gone"));
    expect([rig.shell.isUsable, await fork.ping()]).toEqual([false, true]);
  });

  test("is not opened once its parent is closing", async () => {
    const rig = await openPuppet({ driver });
    const forking = rejection(rig.shell.fork());
    await rig.shell.close();
    expect(await forking).toBeInstanceOf(SessionClosedError);
    expect(rig.closes).toHaveLength(1);
  });

  test("that is opening when its parent closes is gone before that is over", async () => {
    const rig = await openPuppet({ driver });
    const late = deferred();
    rig.config.backend.open = () => late.promise;
    const forking = rejection(rig.shell.fork());
    await settle();
    const closing = rig.shell.close().then(() => rig.closes.length);
    await settle();
    late.resolve(rig.driver);
    expect(await closing).toBe(2);
    expect(await forking).toBeInstanceOf(SessionStartupError);
  });
});
