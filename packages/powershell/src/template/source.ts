import { ConfigurationError } from "@shell-next/core";
import type { Template } from "@shell-next/core/internal";
import { textsIn, type Value } from "./values.js";

/** Holds a value's place in the template's text. No valid script contains it. */
export const SLOT: string = "\0";

/** A template's text, read from left to right, and the values that fill its slots. */
export class Source {
  /** For each value that has been placed, whether it stands in quotes. */
  readonly inQuotes: boolean[] = [];
  position = 0;
  /** Whether the words being read are arguments of `Invoke-Expression`. */
  isEvaluated = false;
  readonly #text: string;
  readonly #template: Template<Value>;
  #used = 0;

  /**
   * Starts at the beginning.
   *
   * @param template - The checked template.
   */
  constructor(template: Template<Value>) {
    this.#text = template.parts.join(SLOT);
    this.#template = template;
  }

  /** Whether every value has been placed, so that the rest needs no reading. */
  get filled(): boolean {
    return this.#used === this.#template.values.length;
  }

  /** The text that has not been read. */
  get rest(): string {
    return this.#text.slice(this.position);
  }

  /**
   * Looks at the text that comes next.
   *
   * @param pattern - A sticky pattern.
   * @returns What it matches here, or an empty string.
   */
  peek(pattern: RegExp): string {
    pattern.lastIndex = this.position;
    return pattern.exec(this.#text)?.[0] ?? "";
  }

  /**
   * Reads the text that comes next.
   *
   * @param pattern - A sticky pattern.
   * @returns What it matches here, or an empty string.
   */
  take(pattern: RegExp): string {
    const text = this.peek(pattern);
    this.position += text.length;
    return text;
  }

  /**
   * Gives the text that has been read lately.
   *
   * @param start - An earlier position.
   * @returns The text from there, with its slots.
   */
  since(start: number): string {
    return this.#text.slice(start, this.position);
  }

  /**
   * Looks at the values that come next.
   *
   * @param count - How many.
   * @returns The values.
   */
  upcoming(count: number): Value[] {
    return this.#template.values.slice(this.#used, this.#used + count);
  }

  /**
   * Takes the next value.
   *
   * @returns The value.
   * @throws {ConfigurationError} For the one text that no quoting can protect, or where it would be run.
   */
  takeValue(): Value {
    const value = this.#template.values[this.#used] as Value;
    if (textsIn(value).includes("--%")) {
      this.refuse("is --%, which PowerShell obeys even in quotes: use a ProcessCommand");
    }
    if (this.isEvaluated) {
      this.refuse("is given to Invoke-Expression, which runs it: pass it in a variable instead");
    }
    this.#used += 1;
    return value;
  }

  /**
   * Fills the slots in text that has been read, where each value is part of a longer text.
   *
   * @param text - The text.
   * @param escapeText - Escapes each value.
   * @param inQuotes - Whether the template itself has quotes around the text.
   * @returns The text with its values.
   * @throws {ConfigurationError} When one has no text of its own.
   */
  fill(text: string, escapeText: (value: string) => string, inQuotes: boolean = true): string {
    return text.replaceAll(SLOT, () => {
      const [next] = this.upcoming(1);
      if (typeof next === "object") {
        const kind = Array.isArray(next) ? "an array" : "null, an object or a command";
        this.refuse(`is ${kind}, which must stand alone and outside quotes`);
      }
      this.inQuotes[this.#used] = inQuotes;
      const value = this.takeValue();
      if (typeof value === "boolean") return escapeText(value ? "True" : "False");
      return escapeText(String(value));
    });
  }

  /**
   * Passes on text in which no value may stand.
   *
   * @param text - Text that has been read.
   * @param place - What it is, for the message.
   * @returns The text.
   * @throws {ConfigurationError} When it has a slot.
   */
  literal(text: string, place: string): string {
    return text.includes(SLOT) ? this.refuse(`stands ${place}, where it cannot be text`) : text;
  }

  /**
   * Refuses the next value.
   *
   * @param reason - The rest of a sentence about it.
   * @returns Never.
   * @throws {ConfigurationError} Always.
   */
  refuse(reason: string): never {
    throw new ConfigurationError(`${this.#template.labels[this.#used]} ${reason}`);
  }
}
