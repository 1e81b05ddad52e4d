import { MockUnexpectedInputError } from "@shell-next/core";
import { shorten, verbatim } from "@shell-next/core/internal";
import { describeMatcher, describeTextDifference } from "../matching/mismatch.js";
import { type Bindings, encodingOf } from "../placeholders/bindings.js";
import type { MockContext, MockData } from "../scenario/expectation.js";
import type { ScenarioState } from "../scenario/scenario-state.js";
import { type Control, ControlInbox } from "./control-inbox.js";
import { type Coroutine, firstOf, type Wait } from "./coroutine.js";
import type { InputPipe, Send } from "./input-pipe.js";

/** The byte that ends a line. */
const LINE_FEED: number = 0x0a;

/** Compares what the app sends a command with its steps, and reports each mismatch to the scenario. */
export class InputReader {
  /** The step being played, for messages. */
  place = "";
  readonly controls = new ControlInbox();
  readonly #pipe: InputPipe;
  readonly #scenario: ScenarioState;
  readonly #context: MockContext;
  readonly #bindings: Bindings;

  /**
   * Starts before the first step.
   *
   * @param pipe - The command's stdin.
   * @param scenario - The scenario.
   * @param context - The command.
   * @param bindings - Its values for placeholders.
   */
  constructor(pipe: InputPipe, scenario: ScenarioState, context: MockContext, bindings: Bindings) {
    this.#bindings = bindings;
    this.#pipe = pipe;
    this.#scenario = scenario;
    this.#context = context;
  }

  /**
   * Reads exact data, however it is split into sends, and fails at the first that differs.
   *
   * @param data - The data.
   * @param secret - Whether no message may show it.
   * @returns The coroutine.
   */
  *exactly(data: MockData, secret: boolean): Coroutine {
    const expected = Buffer.from(data);
    let hidden = secret;
    for (let at = 0; at < expected.length; ) {
      const send = yield* this.nextSend();
      if (!send) return this.#reportMissing(hidden ? "a secret" : this.#quote(expected));
      hidden ||= send.secret;
      const sent = send.data;
      const taken = this.#pipe.read(expected.length - at);
      if (!taken.equals(expected.subarray(at, at + taken.length))) {
        return this.#reportDifference(
          expected,
          Buffer.concat([expected.subarray(0, at), sent]),
          hidden,
        );
      }
      at += taken.length;
    }
  }

  /**
   * Reads data with placeholders, however it is split into sends. Its length is not known, so it ends
   * as soon as it fits.
   *
   * @param data - The data.
   * @param secret - Whether no message may show it.
   * @param step - The step that has it.
   * @returns The coroutine.
   */
  *template(data: MockData, secret: boolean, step: object): Coroutine {
    const encoding = encodingOf(Buffer.from(data));
    const template = Buffer.from(data).toString(encoding);
    const expected = Buffer.from(this.#bindings.show(template), encoding);
    const pieces: Buffer[] = [];
    let linesLeft = template.split("\n").length - 1;
    let hidden = secret;
    while (linesLeft >= (template.endsWith("\n") ? 1 : 0)) {
      const send = yield* this.nextSend();
      if (!send && pieces.length === 0)
        return this.#reportMissing(hidden ? "a secret" : this.#quote(expected));
      if (!send) break;
      hidden ||= send.secret;
      const line = send.data.subarray(0, send.data.indexOf(LINE_FEED) + 1 || Infinity);
      pieces.push(line);
      if (line.at(-1) === LINE_FEED) linesLeft--;
      const sent = linesLeft > 0 ? undefined : Buffer.concat(pieces);
      const taken = sent && this.#bindings.bindStart(template, sent.toString(encoding), step);
      const surplus = taken ? sent.length - Buffer.byteLength(taken, encoding) : 0;
      this.#pipe.read(line.length - Math.max(0, surplus));
      if (taken) return;
    }
    this.#reportDifference(expected, Buffer.concat(pieces), hidden);
  }

  /**
   * Reads one line, or what is left before EOF.
   *
   * @param pattern - What it must match, without its line ending.
   * @param secret - Whether no message may show it.
   * @returns The coroutine.
   */
  *line(pattern: RegExp, secret: boolean): Coroutine {
    const pieces: Buffer[] = [];
    let hidden = secret;
    const wanted = (): string =>
      hidden ? "a secret line" : `a line that matches ${this.#scenario.secrets.mask(`${pattern}`)}`;
    while (pieces.at(-1)?.at(-1) !== LINE_FEED) {
      const send = yield* this.nextSend();
      if (!send && pieces.length > 0 && this.#pipe.ended) break;
      if (!send) return this.#reportMissing(wanted());
      hidden ||= send.secret;
      pieces.push(this.#pipe.read(send.data.indexOf(LINE_FEED) + 1 || Infinity));
    }
    const line = Buffer.concat(pieces);
    if (pattern.test(line.toString().replace(/\r?\n$/, ""))) return;
    this.#reportMismatch(`expected ${wanted()}, got ${hidden ? "another" : this.#quote(line)}`);
  }

  /**
   * Reads one send, whatever it holds.
   *
   * @returns The coroutine.
   */
  *anySend(): Coroutine {
    if (yield* this.nextSend()) this.#pipe.read();
    else this.#reportMissing("a send");
  }

  /**
   * Reads up to EOF.
   *
   * @param allowInput - Whether anything may come before it.
   * @returns The coroutine.
   */
  *toEnd(allowInput: boolean): Coroutine {
    while (yield* this.nextSend()) {
      if (allowInput) this.#pipe.read();
      else this.#refuseNext("EOF");
    }
    if (this.#pipe.isWaiting) this.#reportMissing("EOF");
  }

  /**
   * Waits for a signal, or for the command to be detached.
   *
   * @param control - Which.
   * @returns The coroutine.
   */
  *control(control: Control): Coroutine {
    let stalled = false;
    const stall: Wait = (resume) =>
      this.#scenario.clock.whenStalled(() => {
        stalled = true;
        resume();
      });
    while (!this.controls.take(control)) {
      if (stalled)
        return this.#reportMismatch(
          `expected ${control}, but it never came, and no deadline is set`,
        );
      yield firstOf(this.controls.activity.wait, stall);
    }
  }

  /**
   * Lets the app finish what it is sending, all of which is more than the steps asked for.
   *
   * @returns The coroutine.
   */
  *finish(): Coroutine {
    this.place = "after its last step";
    if (this.#pipe.isWaiting) {
      yield firstOf(this.#pipe.activity.wait, (resume) => this.#scenario.clock.delay(0, resume));
    }
    if (this.#pipe.next) this.#refuseNext('no input (a step { receiveAny: "rest" } accepts any)');
  }

  /**
   * Waits until there is something to read, or there never will be.
   *
   * @returns A coroutine that gives the oldest send, if any.
   */
  *nextSend(): Coroutine<Send | undefined> {
    if (this.#pipe.isWaiting) {
      yield firstOf(this.#pipe.activity.wait, (resume) => this.#scenario.clock.whenStalled(resume));
    }
    return this.#pipe.next;
  }

  /**
   * Reads the oldest send, as a mismatch.
   *
   * @param wanted - What should have come.
   */
  #refuseNext(wanted: string): void {
    const { secret } = this.#pipe.next as Send;
    const data = this.#pipe.read();
    this.#reportMismatch(`expected ${wanted}, got ${secret ? "a secret" : this.#quote(data)}`);
  }

  /**
   * Reports input that is not what a step asks for.
   *
   * @param expected - What it asks for.
   * @param actual - What came.
   * @param hidden - Whether either is a secret.
   */
  #reportDifference(expected: Buffer, actual: Buffer, hidden: boolean): void {
    this.#reportMismatch(
      hidden
        ? "the secret differs"
        : describeTextDifference(this.#text(expected), this.#text(actual)),
    );
  }

  /**
   * Reports input that did not come.
   *
   * @param wanted - What should have.
   */
  #reportMissing(wanted: string): void {
    const reason = this.#pipe.isWaiting
      ? "the app has stopped sending, and no deadline is set"
      : "stdin is closed";
    this.#reportMismatch(`expected ${wanted}, but ${reason}`);
  }

  /**
   * Reports a mismatch.
   *
   * @param detail - How the input differs.
   */
  #reportMismatch(detail: string): void {
    const command = describeMatcher(this.#context.command, this.#scenario.secrets.mask);
    this.#scenario.reportMismatch(
      new MockUnexpectedInputError(
        verbatim(`unexpected input for ${command}, ${this.place}: ${detail}`),
      ),
    );
  }

  /**
   * Decodes input for a message.
   *
   * @param data - The input.
   * @returns Its text, without secrets.
   */
  #text(data: Buffer): string {
    return this.#scenario.secrets.mask(data.toString());
  }

  /**
   * Quotes input for a message.
   *
   * @param data - The input.
   * @returns Its start, without secrets.
   */
  #quote(data: Buffer): string {
    return JSON.stringify(shorten(this.#text(data)));
  }
}
