import {
  MockExpectationError,
  MockExpectationNotConsumedError,
  MockUnexpectedCommandError,
} from "@shell-next/core";
import { phrase, type SessionCall, toError, verbatim } from "@shell-next/core/internal";
import { VirtualClock } from "../clock/virtual-clock.js";
import { ExpectationSet } from "../matching/expectation-set.js";
import { firstInputOf } from "../matching/match.js";
import {
  describeEntry,
  describeMatcher,
  explainMismatch,
  listLines,
} from "../matching/mismatch.js";
import type { CommandQuery, SessionProgress } from "../matching/query.js";
import { Bindings } from "../placeholders/bindings.js";
import { Replies } from "../recording/replies.js";
import type { MockBehavior, MockScenarioOptions, StoredExpectation } from "./expectation.js";
import { type MockCall, redactCall, toTextCall } from "./history.js";
import { Secrets } from "./secrets.js";

/** What a command does. `needsInput` marks a choice that is not final. */
export type ChosenBehavior = MockBehavior &
  Pick<StoredExpectation, "late"> & { readonly needsInput?: true };

/** What all the sessions of one scenario share. `MockScenario` is its public API. */
export class ScenarioState {
  readonly options: MockScenarioOptions;
  readonly strict: boolean;
  readonly clock = new VirtualClock();
  readonly expectations = new ExpectationSet();
  readonly secrets = new Secrets();
  readonly replies = new Replies();
  readonly bindings = new Bindings();
  /** The pool of each recorded session, if it was in one. */
  readonly pools: (number | undefined)[] = [];
  readonly calls: MockCall[] = [];
  /** Every mismatch with the scenario, whether or not the app got to see it. */
  readonly mismatches: MockExpectationError[] = [];
  /** How many sessions have been made. */
  sessions = 0;
  /** How many of their drivers are open. */
  openDrivers = 0;

  /**
   * Starts with no expectations.
   *
   * @param options - Validated options.
   */
  constructor(options: MockScenarioOptions) {
    this.options = options;
    this.strict = options.strict ?? true;
  }

  /**
   * Numbers a new session. One more than was recorded joins the last pool, which may grow as it needs.
   *
   * @returns Its place in the scenario.
   */
  addSession(): SessionProgress {
    const number = ++this.sessions;
    const pool = this.pools[Math.min(number, this.pools.length) - 1];
    return {
      number,
      pool,
      lateListeners: new Set(),
      bindings: new Bindings(this.bindings, pool !== undefined),
    };
  }

  /**
   * Adds a call to the history.
   *
   * @param session - The session's number.
   * @param call - The call, as the app made it.
   */
  record(session: number, call: SessionCall): void {
    if (call.type === "addSecret") this.secrets.add(call.value);
    if (call.type === "send" && call.secret) this.secrets.add(call.data);
    this.calls.push(
      redactCall({ ...toTextCall(call), session, time: this.clock.now() }, this.secrets.mask),
    );
  }

  /**
   * Notes a mismatch with the scenario.
   *
   * @param error - What describes it.
   * @throws {MockExpectationError} That error, when strict.
   */
  reportMismatch(error: MockExpectationError): void {
    this.mismatches.push(error);
    if (this.strict) throw error;
  }

  /**
   * Notes what a step or a matcher threw, so that it fails the test and is not taken for the command's
   * own failure.
   *
   * @param thrown - A mismatch, which is already noted, or what one of the scenario's functions threw.
   * @returns The error to give the app.
   */
  reportThrown(thrown: unknown): MockExpectationError {
    if (thrown instanceof MockExpectationError) return thrown;
    const reason = this.secrets.mask(toError(thrown).message);
    const error = new MockExpectationError(phrase`a function in the scenario threw: ${reason}`, {
      cause: thrown,
    });
    this.mismatches.push(error);
    return error;
  }

  /**
   * Decides what a command does.
   *
   * @param query - The command.
   * @returns Its expectation or, when there is none and that is allowed, a silent success. With `needsInput`,
   * nothing is used up yet: a pool may have run the same command on other input, so ask again with that.
   * @throws {MockUnexpectedCommandError} When there is none, and the scenario is strict.
   */
  behaviorFor(query: CommandQuery): ChosenBehavior {
    const entry = this.expectations.find(query);
    if (entry?.expectation.pool && !query.input && firstInputOf(entry.expectation))
      return { ...entry.expectation, needsInput: true };
    if (entry) {
      this.expectations.use(entry, query);
      return entry.expectation;
    }
    const { context } = query;
    const { mask } = this.secrets;
    // Explaining reads the whole scenario, which a permissive run could need for every command.
    const message = this.strict
      ? explainMismatch(this.expectations, query, mask)
      : `unexpected command in session ${context.session}: ${describeMatcher(context.command, mask)}`;
    this.reportMismatch(new MockUnexpectedCommandError(verbatim(message)));
    return {};
  }

  /**
   * Looks for leftovers.
   *
   * @param advice - What to add to the message.
   * @throws {MockExpectationNotConsumedError} When a required expectation lacks a use.
   */
  assertConsumed(advice: string = ""): void {
    const { unmet } = this.expectations;
    if (unmet.length === 0) return;
    const list = listLines(unmet, (entry) => describeEntry(entry, this.secrets.mask));
    throw new MockExpectationNotConsumedError(
      `The scenario has unused expectations:${list}${advice}`,
    );
  }

  /**
   * Looks for leftovers after a session has closed, if it was the last.
   *
   * @throws {MockExpectationError} When there are any, and the scenario is strict. A mismatch that
   * came first is what left them over, so it is thrown in their place.
   */
  verify(): void {
    const expected = this.options.sessions ?? this.expectations.lastSession;
    if (!this.strict || this.openDrivers > 0 || this.sessions < expected) return;
    if (this.mismatches[0] && this.expectations.unmet.length > 0) throw this.mismatches[0];
    this.assertConsumed("\nIf they are for a later session, set the scenario's option `sessions`.");
  }
}
