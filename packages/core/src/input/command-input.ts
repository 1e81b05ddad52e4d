import type { CommandRequest } from "../contract/command.js";
import type { Clock, SessionCall, Timer } from "../contract/runtime.js";
import type { Mask } from "../diagnostics/mask.js";
import { InputError, InteractionError } from "../errors/families.js";
import { type Phrase, phrase, verbatim } from "../errors/phrase.js";
import { toError } from "../errors/shell-error.js";
import type { InputReceipt } from "../models/handle.js";
import { type ExpectPattern, type InputData, InputPlan } from "../models/input-plan.js";
import type { InputSource } from "../models/options.js";
import { type Reason, reasonFrom } from "../models/reason.js";
import type { InputSummary } from "../models/reports.js";
import type { Settings } from "../models/settings.js";
import { refuse } from "../models/validation.js";
import type { HostTerminal } from "./host-terminal.js";
import { InputWriter } from "./input-writer.js";
import { type Matcher, quotePattern } from "./matcher.js";
import {
  closeSource,
  guardSource,
  isHostWork,
  readSource,
  type SourceReader,
} from "./source-reader.js";
import { chooseStreams } from "./streams.js";

/** What input needs from the command it belongs to. */
export interface InputOwner {
  readonly request: CommandRequest;
  readonly settings: Settings;
  readonly mask: Mask;
  readonly clock: Clock;
  readonly hostTerminal: HostTerminal | undefined;
  /** Adds a value to those that `mask` hides. */
  hide(secret: Uint8Array): void;
  record(call: SessionCall): void;
  /** Ends the command, even if it has just exited. */
  inputFailed(reason: Reason): void;
}

/** Feeds one command's stdin from a plan, a stream or the caller. */
export class CommandInput {
  readonly writer: InputWriter;
  readonly mode: InputSummary["mode"];
  readonly #owner: InputOwner;
  #plan: Promise<void> | undefined;
  /** The prompt that the plan is waiting for. */
  #awaited: ExpectPattern | undefined;
  #reader: SourceReader | undefined;
  /** Keeps a virtual clock from running past the source's next piece. */
  #hold: Timer | undefined;

  /**
   * Sets the automatic input going. It waits for `writer.start`.
   *
   * @param owner - The command.
   * @param matcher - Finds a plan's prompts.
   */
  constructor(owner: InputOwner, matcher: Matcher | undefined) {
    const { input, stdin } = owner.settings;
    this.#owner = owner;
    this.writer = new InputWriter((error) => this.#fail("could not be sent its input", error));
    this.mode = "manual";
    if (input !== undefined) {
      this.mode = "stream";
      this.#pump(input).catch((thrown) => this.#fail("could not read its input", toError(thrown)));
    } else if (stdin instanceof InputPlan) {
      this.mode = "plan";
      this.#plan = this.#follow(stdin, matcher as Matcher);
    }
  }

  /**
   * Sends text or bytes.
   *
   * @param data - What to send.
   * @param ending - A line feed, or nothing.
   * @param secret - Whether to hide it from now on.
   * @returns How much the transport took.
   */
  send(data: InputData, ending: "\n" | "", secret: boolean = false): Promise<InputReceipt> {
    const body = typeof data === "string" ? Buffer.from(data) : data;
    const bytes = ending ? Buffer.concat([body, Buffer.from(ending)]) : body;
    if (secret) this.#owner.hide(body);
    this.#owner.record({ type: "send", commandId: this.#owner.request.id, data: bytes, secret });
    return this.writer.send(bytes, secret);
  }

  /**
   * Sends EOF.
   *
   * @returns When it has been sent, or never will be.
   */
  close(): Promise<void> {
    this.#owner.record({ type: "closeStdin", commandId: this.#owner.request.id });
    return this.writer.close();
  }

  /**
   * Adds to a timeout the prompt that never came, which is the usual cause of one under a plan.
   *
   * @param reason - Why the command is being ended.
   * @returns The reason, with that if it applies.
   */
  explain(reason: Reason): Reason {
    if (reason.outcome !== "timeout" || this.#awaited === undefined) return reason;
    const prompt = quotePattern(this.#awaited, this.#owner.mask);
    const detail = phrase`${reason.detail} while its input plan waited for ${prompt}${this.#advice()}`;
    return { ...reason, detail };
  }

  /**
   * Ends the input of a command that has ended. A source that is slow to give more is not awaited.
   *
   * @returns When the plan has had its say and every send is counted.
   */
  async finish(): Promise<void> {
    const { input } = this.#owner.settings;
    this.#hold?.cancel();
    this.#reader?.release();
    closeSource(input);
    await this.#plan;
    await this.writer.settled;
  }

  /**
   * Follows a plan. When the command stops reading, later prompts are still required.
   *
   * @param plan - The plan.
   * @param matcher - Finds its prompts.
   * @returns When it is done or has failed.
   */
  async #follow(plan: InputPlan, matcher: Matcher): Promise<void> {
    const { request, mask } = this.#owner;
    this.writer.unfinished = true;
    await this.writer.ready.opened;
    for (const [index, step] of plan.steps.entries()) {
      if (this.writer.halted && this.writer.halted !== "partial") return;
      if ("send" in step) await this.send(step.send, "", step.secret);
      else if ("sendline" in step) await this.send(step.sendline, "\n", step.secret);
      else if ("closeStdin" in step) await this.close();
      else {
        const streams = chooseStreams(step.stream, request.streams);
        this.#owner.record({ type: "expect", commandId: request.id, pattern: step.expect });
        this.#awaited = step.expect;
        const outcome = await matcher.expect(step.expect, streams, step);
        this.#awaited = undefined;
        if (typeof outcome === "object") continue;
        const timeoutMs = outcome === "timeout" ? step.timeout : undefined;
        const miss = matcher.describe(step.expect, streams, timeoutMs, mask);
        const advice = outcome === "timeout" ? this.#advice() : "";
        const verb = `failed step ${index + 1} of its input plan${advice}`;
        return this.#fail(verb, new InteractionError(miss));
      }
    }
    this.writer.unfinished = false;
    await this.writer.close();
  }

  /**
   * Sends a source whole, reading no further ahead than one piece.
   *
   * @param source - The source. It is left untouched unless the command starts.
   * @returns When it is sent, or the command has stopped reading.
   * @throws Whatever the source throws.
   */
  async #pump(source: InputSource): Promise<void> {
    guardSource(source);
    this.writer.unfinished = true;
    await this.writer.ready.opened;
    const { clock, hostTerminal } = this.#owner;
    if (hostTerminal) await hostTerminal.raw.opened;
    if (this.writer.halted) return;
    this.#reader = readSource(source);
    this.writer.unfinished = typeof source !== "string" && !(source instanceof Uint8Array);
    while (!this.writer.halted) {
      this.#hold = isHostWork(source) ? clock.hold?.() : undefined;
      const { done, value: piece } = await this.#reader.next().finally(() => this.#hold?.cancel());
      if (this.writer.halted) return done ? undefined : this.#reader.putBack?.(piece);
      if (done) {
        this.writer.unfinished = false;
        return this.writer.close();
      }
      if (typeof piece !== "string" && !(piece instanceof Uint8Array))
        refuse("Each piece of input", "a string or bytes", piece);
      await this.writer.send(typeof piece === "string" ? Buffer.from(piece) : piece, false);
    }
  }

  /**
   * Suggests the usual cure for a prompt that does not come.
   *
   * @returns The suggestion, or nothing for a command that has a terminal already.
   */
  #advice(): Phrase {
    const advice = " (a program that prompts only at a terminal needs option terminal)";
    return verbatim(this.#owner.request.terminal ? "" : advice);
  }

  /**
   * Fails the command, unless a stop has already cut its input short.
   *
   * @param verb - What happened to the command.
   * @param error - Why.
   */
  #fail(verb: string, error: Error): void {
    // A source that `finish` let go of reports that as an error of its own.
    if (
      this.writer.halted === "aborted" ||
      (this.mode === "stream" && this.writer.halted === "partial")
    )
      return;
    this.writer.halted = "failed";
    this.#owner.inputFailed(reasonFrom("input_failure", verb, error, InputError));
  }
}
