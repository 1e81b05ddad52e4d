export { MockShellSession } from "./driver/mock-shell-session.js";
export { type PlaceholderKind, placeholder } from "./placeholders/placeholder.js";
export {
  type RecordedFailure,
  type RecordOptions,
  recordScenario,
} from "./recording/record-scenario.js";
export type {
  CommandMatcher,
  MockBehavior,
  MockContext,
  MockData,
  MockExpectation,
  MockLateStep,
  MockOutput,
  MockPrivilege,
  MockScenarioOptions,
  MockStep,
  MockStop,
} from "./scenario/expectation.js";
export type { MockCall } from "./scenario/history.js";
export { type CallMatcher, MockScenario } from "./scenario/mock-scenario.js";
