import { join } from "node:path";
import type { CommandRequest } from "../contract/command.js";
import type { Clock } from "../contract/runtime.js";
import type { Mask } from "../diagnostics/mask.js";
import { Redactor, type SecretLists } from "../diagnostics/redactor.js";
import type { Matcher } from "../input/matcher.js";
import type { TeeTargets } from "../models/options.js";
import type { StreamEnd, StreamName } from "../models/reports.js";
import type { Settings } from "../models/settings.js";
import type { StreamResult } from "../models/stream-result.js";
import { EXPIRED, within } from "../time/deadline.js";
import { Latch } from "../time/latch.js";
import { Backpressure, type Sink } from "./backpressure.js";
import { FileSink } from "./file-sink.js";
import { LiveOutput } from "./live-output.js";
import { EMPTY_STREAM, StreamCapture } from "./stream-capture.js";
import { guardTee } from "./tee-guard.js";
import { TeeSink } from "./tee-sink.js";

/** What output needs from the command it belongs to. */
export interface OutputOwner {
  readonly request: CommandRequest;
  readonly settings: Settings;
  readonly clock: Clock;
  readonly secrets: SecretLists;
  setPaused(paused: boolean): void;
  /** Reports that capture failed, and whether the command is to stop for it. */
  outputFailed(error: Error, fatal: boolean): void;
}

/** The streams of a result or snapshot. */
export interface StreamReports {
  readonly stdout: StreamResult;
  readonly stderr: StreamResult;
  readonly terminal: StreamResult | null;
}

/** Takes all of one command's output, whether or not anybody is reading. */
export class CommandOutput {
  /** Opens when every stream has ended. */
  readonly drained: Latch = new Latch();
  readonly live: LiveOutput | undefined;
  matcher: Matcher | undefined;
  /** Shows the output on the host's own terminal, under `terminal: "inherit"`. */
  display: { write(data: Uint8Array): void } | undefined;
  readonly #owner: OutputOwner;
  readonly #streams: Partial<Record<StreamName, StreamCapture>> = {};
  readonly #all: StreamCapture[] = [];
  #backpressure: Backpressure | undefined;
  /** Opens when somebody wants the command to end. Only a command with files or mirrors has it. */
  #hurried: Latch | undefined;
  /** Gives the errors of each of the caller's writables back to the caller. */
  readonly #unguards: (() => void)[] | undefined;

  /**
   * Keeps output in memory. Files and mirrors wait for `open`.
   *
   * @param owner - The command.
   * @param hasHandle - Whether anybody will be able to follow the output.
   */
  constructor(owner: OutputOwner, hasHandle: boolean) {
    const { request, settings, clock } = owner;
    this.#owner = owner;
    for (const name of request.streams) {
      const stream = new StreamCapture(settings.capture);
      if (settings.capture.redact) stream.redactor = new Redactor(owner.secrets);
      this.#streams[name] = stream;
      this.#all.push(stream);
    }
    if (typeof settings.tee === "object")
      this.#unguards = Object.values(settings.tee).filter(Boolean).map(guardTee);
    if (!hasHandle) return;
    this.live = new LiveOutput({
      commandId: request.id,
      clock,
      limit: settings.capture.subscriberBytes,
      streams: this.#streams,
      terminal: request.terminal,
      backpressure: () => this.backpressure,
    });
  }

  /** Holds the command back for its slow destinations. It is made with the first of them. */
  get backpressure(): Backpressure {
    const owner = this.#owner;
    this.#backpressure ??= new Backpressure(
      owner.clock,
      owner.settings.capture.overloadTimeout,
      (paused) => owner.setPaused(paused),
    );
    return this.#backpressure;
  }

  /** Whether a slow destination is holding the command back. */
  get paused(): boolean {
    return this.#backpressure?.paused === true;
  }

  /** How many bytes have come, on all streams. */
  get received(): number {
    return this.#all.reduce((sum, stream) => sum + stream.received, 0);
  }

  /**
   * Sets up the files and mirrors that the settings ask for.
   *
   * @param allowFiles - False keeps capture in memory.
   * @returns What to wait for, if there are files. Their failures go to the owner.
   */
  open(allowFiles: boolean): Promise<unknown> | undefined {
    const owner = this.#owner;
    const { capture, tee } = owner.settings;
    const directory = allowFiles && !capture.discard && capture.directory;
    if (!directory && !tee) return undefined;
    const { backpressure } = this;
    const failed = (error: Error): void => owner.outputFailed(error, capture.overload === "stop");
    const targets = (tee === true ? process : tee || {}) as TeeTargets;
    this.#hurried = new Latch();
    const opening = Object.entries(this.#streams).flatMap(([name, stream]) => {
      const target = name === "stderr" ? targets.stderr : targets.stdout;
      const isConsole = target && (target === process.stdout || target === process.stderr);
      const masks = isConsole && capture.redact === undefined;
      const redactor = masks ? new Redactor(owner.secrets) : undefined;
      if (target && !(isConsole && this.display))
        stream.tee = new TeeSink(target, backpressure, failed, redactor);
      if (!directory) return [];
      const path = join(directory, `${owner.request.id}.${name}`);
      stream.file = new FileSink(path, capture.maxFileBytes ?? Infinity, backpressure, failed);
      return stream.file.open();
    });
    return directory ? Promise.all(opening) : undefined;
  }

  /**
   * Takes bytes from the driver. Those for a stream that has ended are not this command's.
   *
   * @param name - Their stream.
   * @param data - Borrowed bytes.
   * @param logicalStream - The shell's label.
   */
  write(name: StreamName, data: Uint8Array, logicalStream: string | undefined): void {
    const stream = this.#streams[name];
    if (stream?.end !== null || data.length === 0) return;
    this.#keep(name, stream.redactor?.write(data) ?? data, logicalStream);
    // These two must not wait while the end of a prompt is held back as the possible start of a secret.
    this.display?.write(data);
    this.matcher?.write(name, data);
  }

  /**
   * Ends one stream, unless it has ended.
   *
   * @param name - The stream.
   * @param end - Why.
   * @returns Whether it was still open.
   */
  end(name: StreamName, end: StreamEnd): boolean {
    const stream = this.#streams[name];
    if (stream?.end !== null) return false;
    stream.end = end;
    if (stream.redactor) this.#keep(name, stream.redactor.flush(), undefined);
    if (this.#all.every((each) => each.end)) this.drained.open();
    return true;
  }

  /**
   * Lets the last output of a command through, however slow its destinations are.
   *
   * @param stopped - Whether somebody wants it to end, and so should not wait long for a `tee`.
   */
  ending(stopped: boolean): void {
    this.#backpressure?.relax();
    if (stopped) this.#hurried?.open();
  }

  /**
   * Ends all streams, and everything that reads them.
   *
   * @param end - Why those still open ended.
   * @param cutShort - Whether the command was ended early, so that no mirror can change its outcome.
   * @returns What to wait for, if there are files or mirrors to finish.
   */
  close(end: StreamEnd, cutShort: boolean): Promise<unknown> | undefined {
    for (const name of this.#owner.request.streams) this.end(name, end);
    // The EOF that follows a kill says nothing of what the command still had to write.
    if (end === "forced")
      for (const stream of this.#all) if (stream.end === "eof") stream.end = end;
    this.live?.close();
    this.matcher?.close();
    this.#backpressure?.close();
    if (!this.#hurried) return void this.#unguard();
    const sinks = this.#all.flatMap(({ file, tee }) => [
      file && this.#finishWithin(file, file.seal()),
      tee && this.#finishTee(tee, cutShort),
    ]);
    return Promise.all(sinks).then(() => this.#unguard());
  }

  /**
   * Reports on every stream.
   *
   * @param mask - Hides secrets in inspect output.
   * @returns Their state now. One that the command does not have is empty.
   */
  report(mask: Mask): StreamReports {
    const { stdout, stderr, terminal } = this.#streams;
    return {
      stdout: stdout?.report(mask) ?? EMPTY_STREAM,
      stderr: stderr?.report(mask) ?? EMPTY_STREAM,
      terminal: terminal?.report(mask) ?? null,
    };
  }

  /** Stops listening to the caller's writables. */
  #unguard(): void {
    if (this.#unguards) for (const unguard of this.#unguards) unguard();
  }

  /**
   * Hands bytes to every destination.
   *
   * @param name - Their stream.
   * @param data - Borrowed bytes, masked if that was asked for.
   * @param logicalStream - The shell's label.
   */
  #keep(name: StreamName, data: Uint8Array, logicalStream: string | undefined): void {
    if (data.length === 0) return;
    const stream = this.#streams[name] as StreamCapture;
    const offset = stream.received;
    const persistence = stream.write(data);
    this.live?.write(name, data, offset, persistence, logicalStream);
  }

  /**
   * Waits for a mirror's last writes for as long as they make progress, unless the command is stopped.
   *
   * @param tee - The mirror.
   * @param cutShort - True does not wait at all.
   * @returns When it has taken them, or has been given up on.
   */
  async #finishTee(tee: TeeSink, cutShort: boolean): Promise<void> {
    tee.close();
    if (cutShort) return tee.finish();
    await Promise.race([tee.done.opened, (this.#hurried as Latch).opened]);
    await this.#finishWithin(tee, tee.done.opened);
  }

  /**
   * Gives a sink until the `finalize` deadline.
   *
   * @param sink - The sink.
   * @param finished - Resolves when it has written everything.
   * @returns When it has, or has been given up on.
   */
  async #finishWithin(sink: Required<Sink>, finished: Promise<void>): Promise<void> {
    const { clock, settings } = this.#owner;
    const limitMs = settings.timeouts.finalize;
    if ((await within(clock, limitMs, finished)) === EXPIRED) sink.overloaded(limitMs);
  }
}
