import { PATH_COMMAND, type Position } from "./positions.js";

/** What the script as a whole does to the text of any of its lines. */
export interface ScriptTraits {
  readonly delayedExpansion: boolean;
  readonly loops: boolean;
  /** Whether a block is on either side of a pipe, so that its lines are parsed twice. */
  readonly pipedBlock: boolean;
}

/** cmd's own commands that expand wildcards, even in quotes. */
const GLOBBING: RegExp =
  /^(?:(?:cd|chdir|copy|del|dir|erase|for|move|pushd|ren|rename|type)|if\s.*\bexist)\b/is;

/** cmd's own commands whose arguments are paths and switches. */
const TAKES_PATHS: RegExp = new RegExp(`^${PATH_COMMAND}`, "i");

/** `start`, up to where it takes a word in quotes for the title of a window. */
const BEFORE_TITLE: RegExp = /^start(?:\s*\/(?!d\b)\w+)*\s+$/i;

/** A line on which another cmd.exe parses part of the text, perhaps without its quotes. */
const NESTED_SHELL: RegExp = /\b(?:cmd(?:\.exe)?|comspec%)"?\s*\/|(?:^|\bfor\s+\/f\b.*\()\s*['`]/is;

/** `|`, but not `||`. */
const PIPE: RegExp = /(?<!\|)\|(?!\|)/;

/**
 * Looks over a whole script.
 *
 * @param source - Its literal text.
 * @returns Its traits. Where a word only looks like a command, they err towards refusal.
 */
export function findTraits(source: string): ScriptTraits {
  return {
    delayedExpansion: /enabledelayedexpansion/i.test(source),
    loops: /\bfor\s[^%]*%%/i.test(source),
    pipedBlock: /\)[^|\n]*\|(?!\|)|(?<!\|)\|[^|\n]*\(/.test(source),
  };
}

/**
 * Tells whether a value is part of the text of `echo` or `set`, which keep any quotes around it.
 *
 * @param position - Where it stands.
 * @returns False in any other command, and in the target of a redirection.
 */
export function isFreeText({ command }: Position): boolean {
  return /^(?:echo[\s(.:]|set\s)/i.test(command) && !/[<>]\s*(?:"[^"]*"|[^\s"])*$/.test(command);
}

/**
 * Tells whether a value is a path, or part of one, for one of cmd's own commands.
 *
 * @param position - Where it stands.
 * @returns Whether it is.
 */
export function isPath({ command }: Position): boolean {
  return TAKES_PATHS.test(command);
}

/**
 * Finds why `echo`, `set` or `start` would act on a value instead of keeping it.
 *
 * @param value - The value.
 * @param position - Where it stands.
 * @returns The cause, if there is one.
 */
function findBuiltinHazard(value: string, { command, after }: Position): string | undefined {
  if (/^set\s+\/a/i.test(command) && !/^-?\d+$/.test(value)) return "set /a would evaluate it";
  if (/^set\s[^=]*$/i.test(command) && !/^\w+$/.test(value) && !/^set\s+\/a/i.test(command)) {
    return "it is no plain name for set";
  }
  if (/^echo[.:]\S*$/i.test(command) && /[\\/]/.test(value)) {
    return "cmd would look for a program by that path: write echo( instead";
  }
  if (BEFORE_TITLE.test(command) && !/^(?!\/)[\w+./:\\-]+$/.test(value)) {
    return 'start would take it for a title or a switch: write start "" first';
  }
  const alone = /^echo\s[\s\0]*$/i.test(command);
  const keyword = /^[\s,;=]*(?:on|off)?\s*$/i.test(value) && /^ *(?:$|[\0\r\n&|<>)])/.test(after);
  return alone && (keyword || /^\s*\/\?/.test(value))
    ? "echo would take it for a switch: write echo( instead"
    : undefined;
}

/**
 * Finds why a value could not stay text where it stands, however it were escaped.
 *
 * @param value - The value.
 * @param position - Where it stands.
 * @param traits - What the script does.
 * @returns The cause, if there is one.
 */
export function findHazard(
  value: string,
  position: Position,
  traits: ScriptTraits,
): string | undefined {
  const { command, line } = position;
  const bare = isFreeText(position) && !position.quoted;
  const piped = traits.pipedBlock || PIPE.test(line.text);
  if (/^(?:rem\s|:)/i.test(command)) return "it is in a comment or a label";
  if (/[\r\n]/.test(value) || value.includes("\x1a")) return "it holds a line break";
  if (value.includes('"') && !bare) return 'it holds a ", which would end the quotes around it';
  if (/[&|<>()^"%!]/.test(value) && ((bare && piped) || NESTED_SHELL.test(line.text))) {
    return "a second cmd.exe would parse it again";
  }
  if (/[%^]/.test(value) && /\bcall\s/i.test(line.text)) return "call would expand it again";
  const isStarted = /^start\s/i.test(command) || (isPath(position) && /\bstart\s/i.test(line.text));
  if (value.includes("%") && (piped || traits.loops || isStarted)) {
    return "its % would be expanded again by a pipe, for or start";
  }
  if (traits.delayedExpansion && (/[!^]/.test(value) || command.split("!").length % 2 === 0)) {
    return "delayed expansion would change it";
  }
  if (GLOBBING.test(command) && /[*?<>]/.test(value)) return "cmd would expand its wildcard";
  // A leading / could be meant as a switch or as the root, and a wrong guess deletes the wrong files.
  const startsWord = position.quoted ? /\s"$/.test(command) : /\s$/.test(command);
  if (isPath(position) && startsWord && /^\/(?!\/)/.test(value)) {
    return "its / would start a switch: write switches in the literal text, and start a path with \\";
  }
  return findBuiltinHazard(value, position);
}
