import type { StreamName, TransferProgress } from "@shell-next/core";
import type { CommandExit, CommandRequest, Containment } from "@shell-next/core/driver";
import { PRIVILEGE_FAILURES } from "../driver/authentication.js";
import { wordsOf } from "../matching/match.js";
import type { Secrets } from "../scenario/secrets.js";
import { type Hints, hintsOf } from "./hints.js";
import type { Rewriter } from "./rewriter.js";
import { type Chunk, chunksOn, type LogEvent, rewriteChunks, toSteps } from "./transcript.js";

/** Milliseconds to which pauses are rounded down: under it lies noise, and over it, deadlines. */
const PAUSE_STEP_MS: number = 50;

/** What one real command did. */
export class CommandLog {
  /** Its place among the calls of all sessions. */
  readonly order: number;
  readonly hints: Hints;
  /** Whether the frontend has let go of the command. */
  released = false;
  /** How many passwords were asked for. */
  prompts = 0;
  /** Why `detach` was declined. */
  detachFailure: string | undefined;
  /** What a forced stop found. */
  forced: Containment | undefined;
  readonly #request: CommandRequest;
  readonly #events: LogEvent[] = [];
  readonly #ends = new Map<StreamName, string>();
  #exit: CommandExit | undefined;
  /** How many events came before it was asked to stop. */
  #stoppedAt: number | undefined;
  readonly #late: (Chunk & { readonly read: number })[] = [];
  #lastEventAt = performance.now();

  /**
   * Notes the request. The rest is logged as it happens.
   *
   * @param request - The command.
   * @param order - Its place among the calls of all sessions.
   */
  constructor(request: CommandRequest, order: number) {
    this.#request = request;
    this.order = order;
    this.hints = hintsOf(request);
  }

  /** Its words, and all that it read and wrote. */
  get texts(): string[] {
    const data = [...this.#events, ...this.#late].flatMap((event) =>
      "bytes" in event ? [event.bytes] : [],
    );
    return [...wordsOf(this.#request.command), ...data];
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
   * Logs how far an upload or download has got.
   *
   * @param report - What the driver reported.
   */
  progress({ bytes, totalBytes }: TransferProgress): void {
    this.#pause();
    this.#events.push({ step: { progress: { bytes, totalBytes } } });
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
   * Logs output that came after its end.
   *
   * @param channel - The stream.
   * @param bytes - The bytes, as Latin-1.
   * @param read - Which call of `shell.lateOutput` since then will get them.
   */
  lateOutput(channel: StreamName, bytes: string, read: number): void {
    const last = this.#late.at(-1);
    if (last?.channel === channel && last.read === read) last.bytes += bytes;
    else this.#late.push({ channel, bytes, read });
  }

  /**
   * Lists what the app sent, in which to look for values that differ from run to run.
   *
   * @param secrets - The values to hide.
   * @returns The command's words, its hints and its input.
   */
  sentTexts(secrets: Secrets): string[] {
    const input = chunksOn(this.#events, "stdin").map(({ bytes }) => bytes);
    return [
      ...wordsOf(this.#request.command),
      ...Object.values(this.hints),
      Buffer.from(secrets.maskBytes(input.join("")), "latin1").toString(),
    ];
  }

  /**
   * Writes the command.
   *
   * @param rewriter - Hides secrets and puts placeholders in.
   * @returns A recorded command, for JSON.
   */
  write(rewriter: Rewriter): object {
    const { command, elevation, terminal } = this.#request;
    const {
      status: { code, ...status } = { code: null },
      success,
      startupError,
      stateKept,
    } = this.#exit ?? {};
    const words = wordsOf(command);
    const templates = words.map(rewriter.text);
    const [failure] =
      Object.entries(PRIVILEGE_FAILURES).find(([, kind]) => startupError instanceof kind) ?? [];
    rewriteChunks([...this.#events, ...this.#late], rewriter);
    const late = this.#late.flatMap((chunk) =>
      toSteps([chunk]).map((step) => ({ read: chunk.read, ...step })),
    );
    if (status.terminatingError) status.terminatingError = rewriter.text(status.terminatingError);
    return {
      ...(command.kind === "script" ? { script: templates[0] } : { process: templates }),
      wildcards: words.some((word) => rewriter.secrets.mask(word) !== word) || undefined,
      privilege: elevation && { prompts: this.prompts || undefined, failure },
      rawTerminal: terminal && true,
      startupFailure: startupError && !failure ? rewriter.text(startupError.message) : undefined,
      ...(!startupError && this.#outcomeFields(code)),
      status: Object.keys(status).length > 0 ? status : undefined,
      success,
      // Unless told otherwise, the mock runs a script with a terminal in a copy of the state.
      stateKept: stateKept ?? (terminal && true),
      detachFailure: this.detachFailure && rewriter.text(this.detachFailure),
      late: late.length > 0 ? late : undefined,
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
    if (this.#stoppedAt === undefined) {
      // With no exit, it was still running when the app failed.
      if (!this.#exit) return { steps: [...steps, { hang: true }] };
      const lost = { loseSession: true, evenIfGuarded: this.#request.guarded || undefined };
      return { steps: sessionLost ? [...steps, lost] : steps, code };
    }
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
