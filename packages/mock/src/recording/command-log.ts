import type { StreamName } from "@shell-next/core";
import type { CommandExit, CommandRequest, Containment } from "@shell-next/core/driver";
import { PRIVILEGE_FAILURES } from "../driver/authentication.js";
import { wordsOf } from "../matching/match.js";
import type { Secrets } from "../scenario/secrets.js";
import { hideSecrets, type LogEvent, toSteps } from "./transcript.js";

/** Milliseconds to which pauses are rounded down: under it lies noise, and over it, deadlines. */
const PAUSE_STEP_MS: number = 50;

/** What one real command did. */
export class CommandLog {
  /** How many passwords were asked for. */
  prompts = 0;
  /** Whether the frontend has let go of the command, and hears no more of it. */
  released = false;
  /** What a forced stop found. */
  forced: Containment | undefined;
  readonly #request: CommandRequest;
  readonly #events: LogEvent[] = [];
  readonly #ends = new Map<StreamName, string>();
  #exit: CommandExit | undefined;
  /** How many events came before it was asked to stop. */
  #stoppedAt: number | undefined;
  #lastEventAt = performance.now();

  /**
   * Starts empty.
   *
   * @param request - The command.
   */
  constructor(request: CommandRequest) {
    this.#request = request;
  }

  /** Starts measuring a pause from now. */
  begin(): void {
    this.#lastEventAt = performance.now();
  }

  /**
   * Logs output, joined to what came straight before it on the same stream.
   *
   * @param channel - The stream.
   * @param bytes - The bytes, as Latin-1.
   * @param label - The logical stream.
   */
  output(channel: StreamName, bytes: string, label: string | undefined): void {
    this.#pause();
    const last = this.#events.at(-1);
    if (last && "channel" in last && last.channel === channel && last.label === label)
      last.bytes += bytes;
    else this.#events.push({ channel, label, bytes });
  }

  /**
   * Logs what the app did. The time before it was the app's, so it is no pause.
   *
   * @param event - Input, or a step.
   */
  input(event: LogEvent): void {
    this.begin();
    this.#events.push(event);
  }

  /**
   * Logs the end of a stream.
   *
   * @param stream - The stream.
   * @param end - Why it ended.
   */
  ended(stream: StreamName, end: string): void {
    this.#ends.set(stream, end);
    if (end !== "eof") this.#events.push({ step: faultStep(stream, end) });
  }

  /** Logs the first request to end. */
  stopped(): void {
    this.#stoppedAt ??= this.#events.length;
    this.begin();
  }

  /**
   * Logs how it ended, or why it never began.
   *
   * @param exit - The driver's account.
   */
  exited(exit: CommandExit): void {
    this.#pause();
    this.#exit = exit;
  }

  /**
   * Writes the command, once its run is over and every secret is known.
   *
   * @param secrets - The values to hide.
   * @returns A recorded command, for JSON.
   */
  write(secrets: Secrets): object {
    const { command, elevation, terminal } = this.#request;
    const {
      status: { code, ...status } = { code: null },
      success,
      startupError,
    } = this.#exit ?? {};
    const words = wordsOf(command);
    const masked = words.map((word) => secrets.mask(word));
    const [failure] =
      Object.entries(PRIVILEGE_FAILURES).find(([, kind]) => startupError instanceof kind) ?? [];
    hideSecrets(this.#events, secrets);
    if (status.terminatingError) status.terminatingError = secrets.mask(status.terminatingError);
    return {
      ...(command.kind === "script" ? { script: masked[0] } : { process: masked }),
      wildcards: masked.some((word, at) => word !== words[at]) || undefined,
      privilege: elevation && { prompts: this.prompts || undefined, failure },
      rawTerminal: terminal && true,
      startupFailure: startupError && !failure ? secrets.mask(startupError.message) : undefined,
      ...(!startupError && this.#outcomeFields(code)),
      status: Object.keys(status).length > 0 ? status : undefined,
      success,
    };
  }

  /**
   * Writes what a command that ran did, up to its exit or through its stop.
   *
   * @param code - Its exit code.
   * @returns The fields `steps`, and `code` or `onStop`.
   */
  #outcomeFields(code: number | null): object {
    const { sessionLost, containment, forced = this.forced !== undefined } = this.#exit ?? {};
    const held = this.#request.streams.filter((stream) => !this.#ends.has(stream));
    const steps = [
      ...held.map((stream) => faultStep(stream, "held")),
      ...toSteps(this.#events.slice(0, this.#stoppedAt)),
    ];
    if (this.#stoppedAt === undefined)
      return { steps: sessionLost ? [...steps, { loseSession: true }] : steps, code };
    const after = toSteps(this.#events.slice(this.#stoppedAt));
    // Before force, a pause could outlast the grace period and lose the output that follows it.
    const onStop = {
      steps: forced ? [...after.filter((step) => !("advance" in step)), { hang: true }] : after,
      code,
      breaksSession: sessionLost && true,
      contained: (this.forced ?? containment)?.contained,
    };
    return { steps: [...steps, { hang: true }], onStop };
  }

  /** Logs the time that the command has just spent in silence, unless it has exited. */
  #pause(): void {
    const now = performance.now();
    const advance = Math.floor((now - this.#lastEventAt) / PAUSE_STEP_MS) * PAUSE_STEP_MS;
    this.#lastEventAt = now;
    if (advance > 0 && !this.#exit) this.#events.push({ step: { advance } });
  }
}

/**
 * Makes the step for a stream that did not reach EOF.
 *
 * @param stream - The stream.
 * @param fault - What became of it.
 * @returns The step. A terminal is where its stdout goes.
 */
function faultStep(stream: StreamName, fault: string): object {
  return { fault, stream: stream === "stderr" ? stream : undefined };
}
