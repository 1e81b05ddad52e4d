import { ConfigurationError } from "../errors/families.js";
import { phrase, verbatim } from "../errors/phrase.js";
import { type Command, isCommand, ORIGIN, ORIGINS, SessionScript } from "./commands.js";
import { checkLiteralText, labelValue, type Template } from "./template.js";
import type { Check } from "./validation.js";

/** What a backend supplies to get a `script` tag. Every language's values include plain strings. */
export interface TemplateLanguage<Value> {
  /** Shown in messages. Only fragments with the same name can be combined. */
  readonly name: string;
  /** Checks one value, which may be a `ProcessCommand`. */
  readonly checkValue: Check<Value | string>;
  /** Tells, for the gap after each part but the last, whether it is in quotes or a heredoc. */
  findQuoted(parts: readonly string[]): readonly boolean[];
  /** Gives the script's text, with each value quoted, or throws a `ConfigurationError`. */
  write(template: Template<Value | string>): string;
  /** Gives the code of a script that no template made, which may have been read from a file. */
  readPlain(script: SessionScript): string;
}

/** The template that made a script, with its fragments replaced by their own parts and values. */
export interface ScriptOrigin<Value = unknown> extends Template<Value> {
  readonly language: string;
  /** How many levels of fragments it held. */
  readonly depth: number;
}

/**
 * Levels of fragments within fragments. Each level reads all the text again, so a longer chain
 * would take seconds to build.
 */
const MAX_FRAGMENT_DEPTH: number = 1000;

/**
 * Finds the template that made a script.
 *
 * @param script - Any script.
 * @returns The template, or undefined for a script that was made from plain text.
 */
export function originOf(script: SessionScript): ScriptOrigin | undefined {
  return script[ORIGIN] as ScriptOrigin | undefined;
}

/**
 * Tells whether a value is a command, or an array with one in it.
 *
 * @param value - An interpolated value.
 * @returns Whether it is.
 */
function hasFragment(value: unknown): boolean {
  return Array.isArray(value) ? value.some(isCommand) : isCommand(value);
}

/**
 * Builds one template from a tag's arguments. A fragment's finished text is never pasted in as
 * code, since its values were quoted and checked for another place. Its parts and values are added
 * instead, so that the language reads them again where they now stand.
 */
class TemplateBuilder<Value> implements ScriptOrigin<Value | string> {
  readonly parts: string[] = [""];
  readonly values: (Value | string)[] = [];
  readonly labels: string[] = [];
  readonly language: string;
  depth = 0;
  readonly #rules: TemplateLanguage<Value>;

  /**
   * Starts an empty template.
   *
   * @param rules - The language.
   */
  constructor(rules: TemplateLanguage<Value>) {
    this.#rules = rules;
    this.language = rules.name;
  }

  /**
   * Adds literal text.
   *
   * @param code - The text.
   */
  addCode(code: string): void {
    this.parts[this.parts.length - 1] += code;
  }

  /**
   * Adds what was interpolated.
   *
   * @param value - A value, a fragment, or an array of either.
   * @param label - Its name in messages.
   * @param quoted - Whether it stands in quotes, where a fragment is its finished text.
   */
  add(value: unknown, label: string, quoted: boolean): void {
    if (Array.isArray(value) && hasFragment(value)) this.#addItems(value, label, quoted);
    else if (isCommand(value) && quoted) this.#addValue(this.#textOf(value, label), label);
    else if (isCommand(value) && value.kind === "script") this.#addScript(value, label);
    else this.#addValue(this.#rules.checkValue(value, label), label);
  }

  /**
   * Adds a checked value.
   *
   * @param value - The value.
   * @param label - Its name in messages.
   */
  #addValue(value: Value | string, label: string): void {
    this.values.push(value);
    this.labels.push(label);
    this.parts.push("");
  }

  /**
   * Adds the items of an array that holds fragments, with spaces between them.
   *
   * @param items - The array.
   * @param label - Its name in messages.
   * @param quoted - Whether it stands in quotes.
   * @throws {ConfigurationError} When it does, or holds another array.
   */
  #addItems(items: readonly unknown[], label: string, quoted: boolean): void {
    if (quoted || items.some(Array.isArray)) {
      throw new ConfigurationError(
        phrase`${verbatim(label)} is an array with a fragment, so it must stand outside quotes and hold no array`,
      );
    }
    for (const [index, item] of items.entries()) {
      if (index > 0) this.addCode(" ");
      this.add(item, `${label}[${index}]`, false);
    }
  }

  /**
   * Gives the text that would run a fragment in another shell of this language.
   *
   * @param command - The fragment.
   * @param label - Its name in messages.
   * @returns The text.
   */
  #textOf(command: Command, label: string): string {
    if (command.kind === "script") {
      return originOf(command) ? command.text : this.#rules.readPlain(command);
    }
    const values = [this.#rules.checkValue(command, label)];
    return this.#rules.write({ parts: ["", ""], values, labels: [label] });
  }

  /**
   * Adds a script as code.
   *
   * @param script - The fragment.
   * @param label - Its name in messages.
   * @throws {ConfigurationError} When it is in another language, or nests too deeply.
   */
  #addScript(script: SessionScript, label: string): void {
    const origin = originOf(script) as ScriptOrigin<Value> | undefined;
    if (origin && origin.language !== this.language) {
      throw new ConfigurationError(
        phrase`${verbatim(label)} is a ${verbatim(origin.language)} script, which ${verbatim(this.language)} cannot run: its .text is an ordinary value`,
      );
    }
    this.depth = Math.max(this.depth, (origin?.depth ?? 0) + 1);
    if (this.depth > MAX_FRAGMENT_DEPTH) {
      throw new ConfigurationError(
        phrase`${verbatim(label)} nests fragments past the limit of ${MAX_FRAGMENT_DEPTH} levels: pass them as one array`,
      );
    }
    const inner = `A value in ${label.toLowerCase()}`;
    for (const [index, part] of (origin?.parts ?? [this.#rules.readPlain(script)]).entries()) {
      if (index > 0) this.#addValue(origin?.values[index - 1] as Value, inner);
      this.addCode(part);
    }
  }
}

/**
 * Does the work of a backend's `script` tag.
 *
 * @param language - The backend's rules.
 * @param strings - The literal parts.
 * @param values - The interpolated values and fragments.
 * @returns The script, which can be a fragment in another.
 * @throws {ConfigurationError} When a part or value is not valid, or cannot stay text where it stands.
 */
export function buildScript<Value>(
  language: TemplateLanguage<Value>,
  strings: TemplateStringsArray,
  values: readonly unknown[],
): SessionScript {
  checkLiteralText(strings, values.length);
  const quoted = values.some(hasFragment) ? language.findQuoted(strings) : [];
  const template = new TemplateBuilder(language);
  for (const [index, part] of strings.entries()) {
    template.addCode(part);
    if (index < values.length) template.add(values[index], labelValue(index), !!quoted[index]);
  }
  const hasValues = template.values.length > 0;
  const script = new SessionScript(hasValues ? language.write(template) : template.parts.join(""));
  ORIGINS.set(script, template);
  return script;
}
