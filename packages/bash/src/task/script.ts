import type { Awaitable } from "@shell-next/core/driver";
import type { ScriptFile } from "@shell-next/native";
import { findHints, mergeHints, NO_HINTS } from "../session/hints.js";
import type { Script, Shell } from "../session/shell.js";
import { quote } from "../syntax/quote.js";
import { slices } from "./slices.js";
import type { Task } from "./task.js";

/** Characters in the longest script that is quoted. Bash takes quadratic time over many quotes. */
const MAX_INLINE_SCRIPT = 16_384;

/** A script's text, on its way to a shell. As a task, it runs in a subshell. */
export class ScriptTask implements Task {
  readonly #shell: Shell;
  readonly #text: string;
  /** A long script's own file, and the hints that were found while it was written. */
  #file: ScriptFile | undefined;
  #hints = NO_HINTS;

  /**
   * Keeps the text until it is needed.
   *
   * @param shell - Any of the session's shells.
   * @param text - The script.
   */
  constructor(shell: Shell, text: string) {
    this.#shell = shell;
    this.#text = text;
  }

  /**
   * Writes a long script to a file of its own.
   *
   * @returns A promise, if it is long.
   */
  prepare(): Awaitable<void> {
    if (this.#text.length <= MAX_INLINE_SCRIPT) return undefined;
    const parts = slices(this.#text, (part) => {
      this.#hints = mergeHints(this.#hints, findHints(part));
    });
    return this.#shell.interpreter.writeScript(parts, "bash").then((file) => {
      this.#file = file;
    });
  }

  /**
   * Says how a shell gets the text. A long one passes through the variable `sn_text`.
   *
   * @returns The script.
   */
  toScript(): Script {
    const [file, text] = [this.#file, this.#text];
    if (!file) return { setup: "", word: quote(text), hints: findHints(text), text };
    const setup = `sn_text=("$(<${quote(file.path)})")&&[[ $sn_text || -r ${quote(file.path)} ]]||\\builtin exit;`;
    return { setup, word: '"$sn_text"', hints: this.#hints };
  }

  /**
   * Writes the subshell.
   *
   * @param shell - The shell that is to run it.
   * @param enter - Enters the command's folder and variables.
   * @returns The code.
   */
  code(shell: Shell, enter: string): string {
    const { setup, word } = this.toScript();
    return `(${enter}${setup}${shell.context.inSubshell(word)})`;
  }

  /**
   * Removes a long script's file.
   *
   * @returns A promise, if there is one.
   */
  release(): Awaitable<void> {
    return this.#file?.remove();
  }
}
