import { PassThrough } from "node:stream";
import { inspect } from "node:util";
import { ConfigurationError, InputPlan, SessionConfig, SessionScript } from "@shell-next/core";
import { expect, test } from "vitest";
import { job, puppet } from "../support/puppet.js";

const backend = (settings) => ({ ...puppet().config.backend, settings });
const make = (fields) => new SessionConfig({ backend: backend(), ...fields });

test("has the documented defaults", () => {
  expect(make()).toMatchObject({
    cwd: undefined,
    env: {},
    inheritEnv: true,
    startup: [],
    defaults: {},
    capture: { tailBytes: 65_536 },
    concurrency: "reject",
    closePolicy: "stop",
    startupTimeout: 30_000,
    shutdownTimeout: 10_000,
    secrets: [],
    sudoPassword: undefined,
  });
});

test.each([
  [{ backend: undefined }, "config.backend must be a backend"],
  [{ backend }, "such as the result of bash(), not this function"],
  [{ shell: "bash" }, "Unknown option config.shell"],
  [{ concurrency: "parallel" }, '"reject" or "queue"'],
  [{ capture: { tailBytes: -1 } }, "config.capture.tailBytes"],
  [{ startup: ["nvm use"] }, "config.startup[0] must be a ProcessCommand or a SessionScript"],
  [{ env: { "": "a" } }, "A variable name in config.env"],
  [{ secrets: [1234] }, /^config.secrets\[0\] must be a string$/],
  [{ defaults: { input: new PassThrough() } }, "cannot be a stream"],
  [{ _sessionCls: "mock" }, "a session class"],
  [{ sudoPassword: 1234 }, /^sudoPassword must be bytes, or a string that UTF-8 can encode$/],
  [{ sudoPassword: "a\ud800" }, "UTF-8 can encode"],
  [{ sudoPassword: "a\r" }, /^sudoPassword must not contain CR, LF or NUL$/],
  [{ sudoPassword: Uint8Array.of(0xff, 0) }, "CR, LF or NUL"],
])("refuses bad fields: %#", (fields, message) => {
  expect(() => make(fields)).toThrow(ConfigurationError);
  expect(() => make(fields)).toThrow(message);
});

test("the password is kept as bytes of its own, and survives a copy", () => {
  const given = Buffer.from("pé");
  const config = make({ sudoPassword: given, _sessionCls: class {} });
  given.fill(0);
  config.sudoPassword.fill(0);
  const copy = new SessionConfig({ ...config, cwd: "/" });
  expect([[...copy.sudoPassword], copy._sessionCls]).toEqual([[112, 195, 169], config._sessionCls]);
  expect(() => Object.assign(config, { sudoPassword: "a\n" })).toThrow(ConfigurationError);
  config.sudoPassword = null;
  expect(config.sudoPassword).toBeUndefined();
});

test("equality ignores the password and the session class, and nothing else", () => {
  const fields = () => ({
    env: { A: "1" },
    startup: [new SessionScript("a")],
    defaults: { stdin: new InputPlan([{ send: "a" }]) },
  });
  const config = make(fields());
  expect(
    config.equals(
      make({
        ...fields(),
        sudoPassword: "x",
        _sessionCls: class {},
        backend: backend({ executable: undefined }),
      }),
    ),
  ).toBe(true);
  for (const change of [
    { env: { A: "2" } },
    { backend: backend({ executable: "sh" }) },
    { defaults: { stdin: new InputPlan([{ send: "b" }]) } },
  ]) {
    expect(config.equals(make({ ...fields(), ...change }))).toBe(false);
  }
  expect(config.equals({ ...config })).toBe(false);
});

test("JSON and inspect show no password, secret, input or session class", () => {
  const config = make({
    sudoPassword: "HIDE-password",
    secrets: ["HIDE-token"],
    _sessionCls: class HIDE {},
    env: { TOKEN: "HIDE-token", PLAIN: "visible" },
    startup: [new SessionScript("login HIDE-token")],
    defaults: {
      input: "HIDE-input",
      tee: new PassThrough(),
      env: { B: "visible" },
      privilege: { requirement: "elevated", passwordProvider: function HIDE() {} },
    },
  });
  expect(
    JSON.stringify(config) +
      inspect(config) +
      inspect({ ...config, secrets: [], env: {}, startup: [], defaults: {}, _sessionCls: 0 }),
  ).not.toContain("HIDE");
  expect(config.toJSON()).toMatchObject({
    backend: { name: "puppet" },
    env: { TOKEN: "***", PLAIN: "visible" },
    defaults: { tee: true },
  });
  expect(inspect(config)).toMatch(/env: \[ 'TOKEN', 'PLAIN' \].*login \*\*\*/s);
  expect(inspect(config) + inspect(make())).not.toContain("visible");
});

test("a short secret is masked in the user's text, and not given away by our own words", () => {
  const defaults = { stdin: "manual", terminal: true, tags: { kind: "pet", none: null } };
  const init = { backend: backend(), cwd: "/pet", startup: [job], defaults };
  const config = new SessionConfig({ ...init, secrets: ["p", "a"] });
  expect(config.toJSON()).toMatchObject({
    backend: { name: "puppet" },
    cwd: "/***et",
    closePolicy: "stop",
    capture: { overload: "stop" },
    startup: [{ kind: "script" }],
    defaults: { stdin: "manual", tags: { kind: "***et", none: null } },
  });
  expect(inspect(config)).toMatch(/'puppet'.*'manual'/s);
});
