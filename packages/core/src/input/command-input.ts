import type { Readable } from "node:stream";
import type { CommandRequest } from "../contract/command.js";
import type { SessionCall } from "../contract/runtime.js";
import type { Mask } from "../diagnostics/mask.js";
import { InputError, InteractionError } from "../errors/families.js";
import { toError } from "../errors/shell-error.js";
import type { InputReceipt } from "../models/handle.js";
import { type InputData, InputPlan } from "../models/input-plan.js";
import type { InputSource } from "../models/options.js";
import { type Reason, reasonFrom } from "../models/reason.js";
import type { InputSummary } from "../models/reports.js";
import type { Settings } from "../models/settings.js";
import { refuse } from "../models/validation.js";
import { InputWriter } from "./input-writer.js";
import type { Matcher } from "./matcher.js";
import { chooseStreams } from "./streams.js";

/** What input needs from the command it belongs to. */
export interface InputOwner {
  readonly request: CommandRequest;
  readonly settings: Settings;
  readonly mask: Mask;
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
  #reading: Partial<Readable> | undefined;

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
   * Ends the input of a command that has ended. A source that is slow to give more is not awaited.
   *
   * @returns When the plan has had its say and every send is counted.
   */
  async finish(): Promise<void> {
    this.#reading?.destroy?.();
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
        const outcome = await matcher.expect(step.expect, streams, step);
        if (typeof outcome === "object") continue;
        const miss = matcher.describe(
          step.expect,
          streams,
          outcome === "timeout" ? step.timeout : undefined,
          mask,
        );
        return this.#fail(`failed step ${index + 1} of its input plan`, new InteractionError(miss));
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
    const whole = typeof source === "string" || source instanceof Uint8Array;
    // An error emitted while the command is queued would end the host. Reading reports it later.
    (source as Partial<Readable>).on?.("error", () => {});
    this.writer.unfinished = true;
    await this.writer.ready.opened;
    if (this.writer.halted) return;
    this.#reading = source as Partial<Readable>;
    this.writer.unfinished = !whole;
    for await (const piece of whole ? [source] : source) {
      if (typeof piece !== "string" && !(piece instanceof Uint8Array))
        refuse("Each piece of input", "a string or bytes", piece);
      if (this.writer.halted) return;
      const { state } = await this.writer.send(
        typeof piece === "string" ? Buffer.from(piece) : piece,
        false,
      );
      if (state !== "submitted") return;
    }
    this.writer.unfinished = false;
    await this.writer.close();
  }

  /**
   * Fails the command, unless a stop has already cut its input short.
   *
   * @param verb - What happened to the command.
   * @param error - Why.
   */
  #fail(verb: string, error: Error): void {
    // A source that `finish` destroyed reports that as an error of its own.
    if (
      this.writer.halted === "aborted" ||
      (this.mode === "stream" && this.writer.halted === "partial")
    )
      return;
    this.writer.halted = "failed";
    this.#owner.inputFailed(reasonFrom("input_failure", verb, error, InputError));
  }
}
