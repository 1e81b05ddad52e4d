import { useShellSession } from "@shell-next/core";
import { MockScenario, MockShellSession, recordScenario } from "@shell-next/mock";
import { expect } from "vitest";

const streamFacts = (stream) =>
  stream && [stream.tail.toString("hex"), stream.received, stream.end];

/** What an app can tell from a result or an error, apart from ids and times. */
export function factsOf(value) {
  if (value instanceof Error) return value.name;
  if (!value?.outcome) return value;
  const { outcome, success, status, privilege, sessionReusable, stateKept, cleanup } = value;
  const streams = [value.stdout, value.stderr, value.terminal].map(streamFacts);
  return {
    outcome,
    success,
    status,
    privilege,
    sessionReusable,
    stateKept,
    streams,
    input: value.input.state,
    cleanup: { ...cleanup, errors: [] },
  };
}

/** Records calls on one session, replays them, and asserts that the app sees the same both times. */
export async function expectFaithfulReplay(config, ...calls) {
  const app = (appConfig) =>
    useShellSession(appConfig, async (shell) => {
      const seen = [];
      for (const call of calls) seen.push(factsOf(await call(shell).catch((error) => error)));
      return seen;
    }).catch((error) => [error.message]);
  let real;
  const json = await recordScenario(config, async (recorded) => {
    real = await app(recorded);
  });
  const scenario = MockScenario.fromJSON(json);
  expect(await app({ ...config, _sessionCls: MockShellSession.configured(scenario) })).toEqual(
    real,
  );
  scenario.assertNoUnexpectedCalls();
  return { json, real, session: JSON.parse(json).sessions[0] };
}
