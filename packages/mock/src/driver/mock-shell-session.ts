import { SessionConfig } from "@shell-next/core";
import { ManagedSession, refuse, secretsOf } from "@shell-next/core/internal";
import { MockScenario, SCENARIO_STATES } from "../scenario/mock-scenario.js";
import type { ScenarioState } from "../scenario/scenario-state.js";
import { readCheckpoint } from "./checkpoint.js";
import { MockDriver } from "./mock-driver.js";
import { MockShell } from "./mock-shell.js";

/**
 * Finds a scenario's inner state.
 *
 * @param scenario - What should be a scenario.
 * @returns Its state.
 * @throws {ConfigurationError} When it is anything else, such as a bare list of expectations.
 */
function stateOf(scenario: MockScenario): ScenarioState {
  return SCENARIO_STATES.get(scenario) ?? refuse("scenario", "a MockScenario", scenario);
}

/**
 * The production session over a driver that exists only in memory, on a virtual clock. It has the
 * capabilities of `config.backend`, and refuses what that backend refuses.
 */
export class MockShellSession extends ManagedSession {
  readonly #state: ScenarioState;

  /**
   * Is called by `useShellSession`, through `config._sessionCls`.
   *
   * @param config - The app's configuration, which is copied.
   * @param scenario - What to expect. By default, no command at all.
   */
  constructor(config: SessionConfig, scenario: MockScenario = new MockScenario()) {
    const state = stateOf(scenario);
    const session = state.addSession();
    const { captureFiles = false, hostTerminal = false } = state.options;
    for (const secret of secretsOf(config)) state.secrets.add(secret);
    super(new SessionConfig(config), {
      clock: state.clock,
      captureFiles,
      usesHostTerminal: hostTerminal,
      // Capture files are named for the session, so their ids must differ from one test to the next.
      sessionId: captureFiles ? undefined : `mock-${session.number}`,
      open: async (context) =>
        new MockDriver(new MockShell(state, session, config.backend, context), context),
      checkState: (saved) => readCheckpoint(saved) ?? config.backend.checkState?.(saved),
      record: (call) => {
        state.record(session.number, call);
        if (call.type === "lateOutput") for (const deliver of session.lateListeners) deliver();
      },
    });
    this.#state = state;
  }

  /**
   * Is called by `useShellSession` once its callback has returned.
   *
   * @throws {MockExpectationError} When this was a strict scenario's last session, and left expectations.
   */
  verify(): void {
    this.#state.verify();
  }

  /**
   * Binds a scenario.
   *
   * @param scenario - The scenario, which all sessions of the class share.
   * @returns A class for `config._sessionCls`.
   * @throws {ConfigurationError} When it is not a `MockScenario`.
   */
  static configured(scenario: MockScenario): new (config: SessionConfig) => MockShellSession {
    stateOf(scenario);
    /** A mock session that plays that scenario. */
    class ConfiguredMockShellSession extends MockShellSession {
      /**
       * Is called by `useShellSession`.
       *
       * @param config - The app's configuration.
       */
      constructor(config: SessionConfig) {
        super(config, scenario);
      }
    }
    return ConfiguredMockShellSession;
  }
}
