import { isUtf8 } from "node:buffer";
import type { Environment } from "@shell-next/core";
import type { MockData } from "../scenario/expectation.js";
import { kindOf, PLACEHOLDER } from "./placeholder.js";
import { matchTemplate } from "./template.js";

/** The result of comparing texts with their templates. */
export interface Comparison {
  /** The index of the first text that does not fit, or -1. */
  readonly differsAt: number;
  /** What the placeholders would stand for. */
  readonly values: ReadonlyMap<string, string>;
  /** Whether that would change the value of one that should keep it. */
  readonly rebinds: boolean;
}

/** What templates belong to: an expectation, a step or a recorded reply. */
export type TemplateOwner = object & {
  /** Whether `***` in them stands for any text. */
  readonly wildcards?: boolean | undefined;
};

/** Stands for what follows a template in a longer text. No recording or scenario is likely to use its name. */
const REST: string = "{{text:__rest__}}";

/**
 * Picks how to read bytes as text.
 *
 * @param bytes - The bytes.
 * @returns An encoding that loses none of them.
 */
export function encodingOf(bytes: Buffer): BufferEncoding {
  return isUtf8(bytes) ? "utf8" : "latin1";
}

/**
 * Changes the text in bytes, without harm to those that are not UTF-8.
 *
 * @param bytes - The bytes.
 * @param change - What to do to the text.
 * @returns The new bytes.
 */
export function changeText(bytes: Buffer, change: (text: string) => string): Buffer {
  const encoding = encodingOf(bytes);
  return Buffer.from(change(bytes.toString(encoding)), encoding);
}

/**
 * The values of placeholders. A scenario, each session and each command have their own, nested in that
 * order, so that a command that runs beside another keeps the values that it was started with.
 */
export class Bindings {
  /** The values that placeholders had in the recorded run. */
  readonly recorded: Map<string, string>;
  /** What first gave each placeholder a value. It may give another, as an expectation with `times` does. */
  readonly #binders: Map<string, TemplateOwner>;
  readonly #values = new Map<string, string>();
  readonly #parent: Bindings | undefined;
  readonly #pooled: boolean;

  /**
   * Starts with no values of its own.
   *
   * @param parent - The scenario's or the session's values.
   * @param pooled - Whether this is a session of a recorded pool. There, commands that differ only in an
   * id can be taken for each other, so a placeholder has to accept a new value.
   */
  constructor(parent?: Bindings, pooled: boolean = false) {
    this.#parent = parent;
    this.#pooled = parent && !pooled ? parent.#pooled : pooled;
    this.#binders = parent ? parent.#binders : new Map();
    this.recorded = parent?.recorded ?? new Map();
  }

  /**
   * Compares texts with their templates, and binds nothing.
   *
   * @param templates - The templates.
   * @param texts - One text for each.
   * @param owner - What the templates belong to.
   * @returns The comparison.
   */
  compare(
    templates: readonly string[],
    texts: readonly string[],
    owner: TemplateOwner,
  ): Comparison {
    const values = new Map<string, string>();
    const current = (token: string): string | undefined => values.get(token) ?? this.#get(token);
    const rules = {
      wildcards: owner.wildcards,
      fixed: current,
      // A placeholder that nothing has bound is output as it is, and the app may pass that on.
      fallback: (token: string): string => this.recorded.get(token) ?? token,
    };
    const lenientRules = {
      ...rules,
      fixed: (token: string): string | undefined => {
        if (this.#repeatsByChance(token)) return undefined;
        return this.#mayChange(token, owner) ? values.get(token) : current(token);
      },
    };
    let rebinds = false;
    for (const [index, template] of templates.entries()) {
      const text = texts[index];
      if (text === undefined) return { differsAt: index, values, rebinds };
      const found =
        matchTemplate(template, text, rules) ?? matchTemplate(template, text, lenientRules);
      if (!found) return { differsAt: index, values, rebinds };
      for (const [token, value] of found) {
        rebinds ||= (current(token) ?? value) !== value && !this.#repeatsByChance(token);
        values.set(token, value);
      }
    }
    return { differsAt: texts.length > templates.length ? templates.length : -1, values, rebinds };
  }

  /**
   * Binds the placeholders of templates, if the texts fit them.
   *
   * @param templates - The templates.
   * @param texts - One text for each.
   * @param owner - What the templates belong to.
   * @returns Whether they fit.
   */
  bind(templates: readonly string[], texts: readonly string[], owner: TemplateOwner): boolean {
    const { differsAt, values } = this.compare(templates, texts, owner);
    if (differsAt >= 0) return false;
    for (const [token, value] of values) {
      if (this.#get(token) === undefined) this.#binders.set(token, owner);
      this.#set(token, value);
    }
    return true;
  }

  /**
   * Binds the placeholders of a template, if a text or the start of it fits.
   *
   * @param template - The template.
   * @param text - The text.
   * @param owner - What the template belongs to.
   * @returns The part that fits, if any does.
   */
  bindStart(template: string, text: string, owner: TemplateOwner): string | undefined {
    if (this.bind([template], [text], owner)) return text;
    const rest = this.compare([template + REST], [text], owner).values.get(REST);
    const start = rest && text.slice(0, -rest.length);
    return start && this.bind([template], [start], owner) ? start : undefined;
  }

  /**
   * Fills in the placeholders that have a value, as for a message.
   *
   * @param text - The text.
   * @returns The text with those values.
   */
  show(text: string): string {
    return text.replace(PLACEHOLDER, (token) => this.#get(token) ?? token);
  }

  /**
   * Fills in the placeholders of text that the app will see. One that has no value yet came from the
   * shell and not from the app, so it gets its recorded value, which the app must then keep to.
   *
   * @param text - The text.
   * @returns The text with the values.
   */
  fill(text: string): string {
    return text.replace(PLACEHOLDER, (token) => {
      const recorded = this.recorded.get(token);
      if (recorded !== undefined && this.#get(token) === undefined) this.#set(token, recorded);
      return this.#get(token) ?? token;
    });
  }

  /**
   * Does the same for text or bytes.
   *
   * @param data - The data.
   * @returns The data with the values.
   */
  fillData(data: MockData): MockData {
    if (typeof data === "string") return this.fill(data);
    const bytes = Buffer.from(data.buffer, data.byteOffset, data.length);
    return bytes.includes("{{") ? changeText(bytes, (text) => this.fill(text)) : data;
  }

  /**
   * Does the same for the values of variables.
   *
   * @param variables - The variables.
   * @returns A copy with the values.
   */
  fillEnvironment(variables: Environment): Environment {
    return Object.fromEntries(
      Object.entries(variables).map(([name, value]) => [name, value && this.fill(value)]),
    );
  }

  /**
   * Reads a placeholder.
   *
   * @param token - The placeholder.
   * @returns Its nearest value.
   */
  #get(token: string): string | undefined {
    return this.#values.get(token) ?? (this.#parent ? this.#parent.#get(token) : undefined);
  }

  /**
   * Sets a placeholder, here and for all that come later.
   *
   * @param token - The placeholder.
   * @param value - Its value.
   */
  #set(token: string, value: string): void {
    this.#values.set(token, value);
    if (this.#parent) this.#parent.#set(token, value);
  }

  /**
   * Decides whether a placeholder may take a new value in a new command.
   *
   * @param token - The placeholder.
   * @param owner - What it is being compared for.
   * @returns True if it may.
   */
  #mayChange(token: string, owner: TemplateOwner): boolean {
    return this.recorded.has(token) ? this.#pooled : this.#binders.get(token) === owner;
  }

  /**
   * Decides whether a placeholder may take a new value anywhere. Two readings of the clock, or a fixed
   * `/tmp` and the host's own folder, can be equal in a recording and differ in a replay.
   *
   * @param token - The placeholder.
   * @returns True if it may.
   */
  #repeatsByChance(token: string): boolean {
    return this.recorded.has(token) && ["time", "tmpdir"].includes(kindOf(token));
  }
}
