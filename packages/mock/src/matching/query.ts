import type { Bindings } from "../placeholders/bindings.js";
import type { Hints } from "../recording/hints.js";
import type { MockContext } from "../scenario/expectation.js";

/** Where one mock session has got to in its scenario. */
export interface SessionProgress {
  /** Counts from 1, in the order that sessions were opened. */
  readonly number: number;
  /** The recorded pool that it belongs to, if any. */
  readonly pool: number | undefined;
  readonly bindings: Bindings;
  /** What to call just before `shell.lateOutput` takes what has come. */
  readonly lateListeners: Set<() => void>;
  /** In a pool: the `order` of the recorded call that it replayed last. */
  last?: number | undefined;
}

/** A command that needs an expectation. */
export interface CommandQuery {
  readonly context: MockContext;
  readonly session: SessionProgress;
  /** The command's own values for placeholders. */
  readonly bindings: Bindings;
  readonly hints: Hints;
  /** Its first send, once the choice has been put off until then. */
  readonly input?: Buffer;
}
