import { checkStreamChoice } from "./input-plan.js";
import type { EventsOptions, LinesOptions, ReadableOptions, ReadOptions } from "./options.js";
import { type Check, checkBoolean, fieldsOf, oneOf } from "./validation.js";

/** Accepts the places at which a subscription can start. */
const checkFrom: Check<"unread" | "now"> = oneOf("unread", "now");

/** Checks the options of `handle.events`. */
export const checkEventsOptions: Check<EventsOptions> = fieldsOf<EventsOptions>({
  from: checkFrom,
});

/** Checks the options of `handle.lines`. */
export const checkLinesOptions: Check<LinesOptions> = fieldsOf<LinesOptions>({
  stream: checkStreamChoice,
  from: checkFrom,
  plain: checkBoolean,
  progress: checkBoolean,
});

/** Checks the options of `handle.read`. */
export const checkReadOptions: Check<ReadOptions> = fieldsOf<ReadOptions>({
  stream: checkStreamChoice,
  plain: checkBoolean,
});

/** Checks the options of `handle.readable`, which gives bytes and so cannot mix two streams. */
export const checkReadableOptions: Check<ReadableOptions> = fieldsOf<ReadableOptions>({
  stream: oneOf("stdout", "stderr", "terminal"),
});
