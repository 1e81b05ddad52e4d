import { SessionConfig, type SessionConfigInit } from "@shell-next/core";
import { refuse, secretsOf } from "@shell-next/core/driver";
import { Recorder } from "./recorder.js";

/**
 * Runs an app on its real backend, and records every session it opens for `MockScenario.fromJSON`.
 * `config.secrets`, passwords and secret input are masked.
 *
 * @param config - The app's configuration, which is not changed.
 * @param run - Runs the app to its end, with the copy of the configuration that it is given.
 * @returns The recording, as JSON text. If `run` rejects, so does this.
 * @throws {ConfigurationError} When an argument is not valid, or `run` opened no session or left a command running.
 * @throws {CaptureError} When the run had over 64 MiB of input and output.
 */
export async function recordScenario(
  config: SessionConfigInit,
  run: (config: SessionConfig) => unknown,
): Promise<string> {
  const recorded = new SessionConfig(config);
  if (typeof run !== "function") refuse("run", "a function that takes the config", run);
  const recorder = new Recorder();
  recorded.backend = recorder.wrap(recorded.backend);
  const configured = secretsOf(recorded);
  await run(recorded);
  for (const secret of [...configured, ...secretsOf(recorded)]) recorder.secrets.add(secret);
  return recorder.write();
}
