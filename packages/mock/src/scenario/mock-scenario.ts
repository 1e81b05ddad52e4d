import { type Command, MockExpectationError } from "@shell-next/core";
import { boundedInspect, fieldsOf, integer } from "@shell-next/core/internal";
import { isCommand, matchesCommand } from "../matching/match.js";
import { describeMatcher, listLines } from "../matching/mismatch.js";
import { loadRecording } from "../recording/load.js";
import { readRecording } from "../recording/read.js";
import { checkExpectations, checkMatcher, checkOptions, checkString } from "./checks.js";
import type { MockExpectation, MockScenarioOptions } from "./expectation.js";
import { type MockCall, redactCall, redactCommand } from "./history.js";
import { ScenarioState } from "./scenario-state.js";

/** Picks commands from the history: an exact command, an expression, or a predicate. */
export type CallMatcher = Command | RegExp | ((command: Command) => boolean);

/** Each scenario's inner state, which its sessions share and its users never see. */
export const SCENARIO_STATES: WeakMap<MockScenario, ScenarioState> = new WeakMap();

/** Accepts the options of `assertCalled`. */
const checkCountOptions = fieldsOf<{ times?: number }>({
  times: integer(0, Number.MAX_SAFE_INTEGER),
});

/** The commands that a test expects, what each does, and a history of what the app did. */
export class MockScenario {
  readonly #state: ScenarioState;

  /**
   * Validates and copies the expectations. A scenario is used up by one run of the app.
   *
   * @param expectations - In the order that the app should run them.
   * @param options - How the scenario as a whole behaves.
   * @throws {ConfigurationError} When a field is unknown or not valid.
   */
  constructor(expectations: readonly MockExpectation[] = [], options: MockScenarioOptions = {}) {
    this.#state = new ScenarioState(checkOptions(options, "options"));
    SCENARIO_STATES.set(this, this.#state);
    this.add(expectations);
  }

  /**
   * Reads what `recordScenario` wrote.
   *
   * @param json - The file's bytes or text, or its parsed value.
   * @param options - How the scenario as a whole behaves.
   * @returns A scenario that replays the run.
   * @throws {ConfigurationError} When it is malformed. The message names the place.
   */
  static fromJSON(json: string | Uint8Array | object, options?: MockScenarioOptions): MockScenario {
    const scenario = new MockScenario([], options);
    loadRecording(scenario.#state, readRecording(json));
    return scenario;
  }

  /** Every operation so far, in order, with secrets replaced by `***`. */
  get calls(): MockCall[] {
    // A value can turn out to be a secret after a call that held it.
    return this.#state.calls.map((call) => redactCall(call, this.#state.secrets.mask));
  }

  /**
   * Adds expectations after the others, even while a session is open.
   *
   * @param expectations - The expectations.
   * @throws {ConfigurationError} When a field is unknown or not valid. None is then added.
   */
  add(expectations: readonly MockExpectation[]): void {
    for (const expectation of checkExpectations(expectations, "expectations"))
      this.#state.expectations.add(expectation);
  }

  /**
   * Gives the values that placeholders have taken, for a test's own assertions.
   *
   * @param text - A placeholder, or text with some.
   * @returns The text with their latest values. One that has not matched anything stays as it is.
   */
  fill(text: string): string {
    return this.#state.bindings.show(checkString(text, "text"));
  }

  /**
   * Asserts that the app asked for a command.
   *
   * @param matcher - The command. An expression or predicate sees it with its secrets masked.
   * @param options - `times` is the exact count; without it, any but 0 will do.
   * @throws {MockExpectationError} When it did not. The message lists what it asked for.
   */
  assertCalled(matcher: CallMatcher, options: { readonly times?: number } = {}): void {
    const { times } = checkCountOptions(options, "options");
    const { secrets, bindings } = this.#state;
    const checked = checkMatcher(matcher, "matcher");
    const command = isCommand(checked) ? redactCommand(checked, secrets.mask) : checked;
    const commands = this.calls.flatMap((call) => ("command" in call ? [call.command] : []));
    const count = commands.filter((actual) => matchesCommand({ command }, actual, bindings)).length;
    if (times === undefined ? count > 0 : count === times) return;
    const list = listLines(commands, (actual) => describeMatcher(actual, secrets.mask));
    throw new MockExpectationError(
      `Expected ${times ?? "1 or more"} calls of ${describeMatcher(command, secrets.mask)}, and found ${count} among ${commands.length} commands${list}`,
    );
  }

  /**
   * Asserts that the app never asked for a command.
   *
   * @param matcher - The command, as for `assertCalled`.
   * @throws {MockExpectationError} When it did.
   */
  assertNotCalled(matcher: CallMatcher): void {
    this.assertCalled(matcher, { times: 0 });
  }

  /**
   * Asserts that every required expectation was used in full, in either mode.
   *
   * @throws {MockExpectationNotConsumedError} With those that were not.
   */
  assertConsumed(): void {
    this.#state.assertConsumed();
  }

  /**
   * Asserts that no command or input was unexpected, even where the app caught the error.
   *
   * @throws {MockExpectationError} The first such error.
   */
  assertNoUnexpectedCalls(): void {
    const [first] = this.#state.mismatches;
    if (first) throw first;
  }

  /**
   * Formats the scenario for `util.inspect`.
   *
   * @returns Counts alone, since expectations can hold passwords and variables.
   */
  [Symbol.for("nodejs.util.inspect.custom")](): string {
    const { strict, expectations, calls, mismatches } = this.#state;
    return boundedInspect("MockScenario", {
      strict,
      expectations: expectations.entries.length,
      unused: expectations.unmet.length,
      calls: calls.length,
      unexpected: mismatches.length,
    });
  }
}
