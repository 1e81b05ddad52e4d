import { SessionConfig, type SessionConfigInit } from "@shell-next/core";
import { type Check, fieldsOf, listOf, refuse, toError, where } from "@shell-next/core/internal";
import { Recorder } from "./recorder.js";

/** How a run is recorded. */
export interface RecordOptions {
  /**
   * Expressions for the app's own values that differ from run to run, besides the ids, times and temporary
   * paths that are found anyway. False keeps every value as it is, so that a replay requires it.
   */
  readonly placeholders?: readonly RegExp[] | false;
}

/** What `recordScenario` rejects with when the app does. */
export type RecordedFailure = Error & {
  /** The run up to the failure, as JSON text, if there was anything to record. */
  readonly recording?: string;
};

/** Accepts the options of `recordScenario`. */
const checkOptions: Check<RecordOptions> = fieldsOf<RecordOptions>({
  placeholders: (value, name) =>
    value === false
      ? value
      : listOf(where<RegExp>("a RegExp", (item: object) => item instanceof RegExp))(value, name),
});

/**
 * Adds a recording to what an app threw.
 *
 * @param thrown - What it threw.
 * @param write - Writes the recording.
 * @returns The same value or, where that can take no property, an error that has it as its cause.
 */
function withRecording(thrown: unknown, write: () => string): unknown {
  try {
    // It is not enumerable, so that printing the error does not print the whole run.
    const property = { value: write(), configurable: true };
    const error = Object.isExtensible(thrown)
      ? thrown
      : new Error(toError(thrown).message, { cause: thrown });
    return Object.defineProperty(error, "recording", property);
  } catch {
    // That there is no recording must not hide why the app failed.
    return thrown;
  }
}

/**
 * Runs an app on real shells, and records every session it opens for `MockScenario.fromJSON`.
 * `config.secrets`, passwords and secret input are masked.
 *
 * @param config - The app's configuration, which is not changed.
 * @param run - Runs the app to its end. Sessions may change any field of the configuration that it is given.
 * @param options - How the run is recorded.
 * @returns The recording, as JSON text.
 * @throws {RecordedFailure} What `run` throws, with the recording in its property `recording`.
 * @throws {ConfigurationError} When an argument is not valid, or `run` opened no session or left a command running.
 * @throws {CaptureError} When the run had over 64 MiB of input and output.
 */
export async function recordScenario(
  config: SessionConfigInit,
  run: (config: SessionConfig) => unknown,
  options: RecordOptions = {},
): Promise<string> {
  const recorded = new SessionConfig(config);
  if (typeof run !== "function") refuse("run", "a function that takes the config", run);
  const { placeholders = [] } = checkOptions(options, "options");
  const recorder = new Recorder(recorded);
  try {
    await run(recorded);
  } catch (thrown) {
    throw withRecording(thrown, () => recorder.write(placeholders));
  }
  recorder.requireFinished();
  return recorder.write(placeholders);
}
