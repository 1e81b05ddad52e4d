import { inspect } from "node:util";
import { PrivilegeAuthenticationError, SessionReentrancyError } from "@shell-next/core";
import { expect, test, vi } from "vitest";
import { job, never, openPuppet, rejection } from "../../support/puppet.js";

const elevated = (more) => ({ privilege: { requirement: "elevated", ...more } });
const ask = async (rig) => Buffer.from(await rig.last.request.elevation.password()).toString();

test("asks the provider up to the attempt limit, and hides what it gave", async () => {
  const rig = await openPuppet({ sudoPassword: "unused" });
  const passwordProvider = vi.fn(({ attempt }) => `guess${attempt}`);
  const running = rejection(
    rig.shell.run(job, elevated({ passwordProvider, attempts: 2, targetIdentity: "ada" })),
  );
  expect([await ask(rig), await ask(rig)]).toEqual(["guess1", "guess2"]);
  rig.last.emit("saw guess2 here", "stderr");
  rig.last.exit(null, { startupError: await rejection(ask(rig)) });
  const error = await running;
  expect(error).toBeInstanceOf(PrivilegeAuthenticationError);
  expect(error.result.privilege).toEqual({
    requirement: "elevated",
    targetIdentity: "ada",
    authenticated: false,
    attempts: 2,
  });
  expect(error.message).toContain("saw *** here");
  expect(inspect(error, { showHidden: true })).not.toContain("guess");
});

test("each submission captures the session's password, which never elevates by itself", async () => {
  const rig = await openPuppet({ sudoPassword: "old" });
  const first = rig.shell.submit(job, elevated());
  rig.shell.config.sudoPassword = "";
  expect(await ask(rig)).toBe("old");
  rig.last.observer.authenticated();
  expect((await first.stop()).privilege).toMatchObject({
    authenticated: true,
    attempts: 1,
    targetIdentity: null,
  });
  const second = rig.shell.submit(job, elevated({ interactive: false }));
  expect(await ask(rig)).toBe("");
  await second.stop();
  rig.shell.submit(job);
  expect(rig.last.request.elevation).toBeUndefined();
});

test("interactive: false keeps a provider from being asked", async () => {
  const rig = await openPuppet();
  rig.shell.submit(job, elevated({ interactive: false, passwordProvider: () => "x" }));
  expect(rig.last.request.elevation.password).toBeUndefined();
});

test.each([
  [() => "two\nlines", "must not contain CR, LF or NUL"],
  [() => undefined, "must be bytes"],
  [() => Promise.reject(new Error("vault is down")), "the password provider failed"],
])("a bad provider is an authentication error: %#", async (passwordProvider, message) => {
  const rig = await openPuppet();
  rig.shell.submit(job, elevated({ passwordProvider }));
  const error = await rejection(ask(rig));
  expect(error).toBeInstanceOf(PrivilegeAuthenticationError);
  expect(error.message).toContain(message);
});

test("the deadline abandons a provider that never answers", async () => {
  const rig = await openPuppet();
  const passwordProvider = vi.fn(never);
  const running = rig.shell.run(job, {
    timeout: 10,
    ...elevated({ passwordProvider, attempts: 3 }),
  });
  const asking = rejection(ask(rig));
  await rig.clock.advance(10);
  expect(await asking).toBeInstanceOf(PrivilegeAuthenticationError);
  await expect(ask(rig)).rejects.toThrow(PrivilegeAuthenticationError);
  expect([
    (await running).outcome,
    passwordProvider.mock.calls.map(([{ signal }]) => signal.aborted),
  ]).toEqual(["timeout", [true]]);
});

test("a provider that calls back into the session is refused", async () => {
  const rig = await openPuppet({ concurrency: "queue" });
  rig.shell.submit(job, elevated({ passwordProvider: () => rig.shell.getEnv("PASSWORD") }));
  expect((await rejection(ask(rig))).cause).toBeInstanceOf(SessionReentrancyError);
});
