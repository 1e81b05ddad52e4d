import { ConfigurationError } from "@shell-next/core";
import { type Phrase, phrase } from "@shell-next/core/internal";
import { MAX_CMD_LINE, type WindowsLaunch } from "@shell-next/native";
import { escapeSpecials } from "./escape.js";

/** One command for `perform.cmd`, written in ASCII, since cmd decodes a pipe one byte at a time. */
export interface Statement {
  /** The arguments of `perform.cmd`. */
  readonly line: string;
  /** Its characters beyond ASCII, which the line takes from the variable `sn_text`. */
  readonly nonAscii: string;
}

/**
 * Characters of a control line that a statement may fill. The rest is kept for the private folder's
 * path, three pipes and two replies.
 */
const MAX_STATEMENT: number = MAX_CMD_LINE - 791;

/** The variables that the protocol uses. Other names may begin with `sn_`, as ServiceNow's do. */
export const RESERVED_NAME: RegExp = /^sn_(?:folder|lf|text|\..*)$/i;

/**
 * Encodes a command so that it reaches `perform.cmd` unchanged.
 *
 * @param command - The command, as a batch file would hold it, but with bare `%` and line feeds.
 * @param subject - What it carries, for a message. Never a value.
 * @returns The statement.
 * @throws {ConfigurationError} When cmd cannot carry it.
 */
function encode(command: string, subject: Phrase): Statement {
  if (command.includes("\r") || command.includes("\x1a")) {
    throw new ConfigurationError(
      phrase`${subject} holds a carriage return or Ctrl-Z, which cmd drops`,
    );
  }
  const escaped = escapeSpecials(command).replaceAll("%", "%~G").replaceAll("\n", "%~L");
  // The limit holds before, while and after cmd expands the line.
  let [nonAscii, length] = ["", escaped.length];
  const line = escaped.replace(/\P{ASCII}+/gu, (run) => {
    const reference = `%sn_text:~${nonAscii.length},${run.length}%`;
    nonAscii += run;
    length += Math.max(0, reference.length - run.length);
    return reference;
  });
  if (length > MAX_STATEMENT) {
    throw new ConfigurationError(
      phrase`${subject} is too long: it needs ${length} characters once escaped, and ${MAX_STATEMENT} of the ${MAX_CMD_LINE} in a line of cmd are free`,
    );
  }
  return { line, nonAscii };
}

/**
 * Builds the statement for a change to the environment.
 *
 * @param name - The variable.
 * @param value - Its new value, or undefined to remove it.
 * @returns The statement.
 * @throws {ConfigurationError} For a name or value that `set` cannot carry.
 */
export function setStatement(name: string, value: string | undefined): Statement {
  const subject = phrase`The variable ${JSON.stringify(name)}`;
  if (RESERVED_NAME.test(name)) throw new ConfigurationError(phrase`${subject} is reserved on cmd`);
  // A name that began with ~ could turn %~G into a reference to it.
  if (/^[\s,;/~]|["=\n]/.test(name)) {
    throw new ConfigurationError(
      phrase`${subject} cannot be set in cmd: a name may not hold " or =, or begin with a space or one of , ; / ~`,
    );
  }
  if (value === "") {
    throw new ConfigurationError(phrase`${subject} cannot be empty: cmd would remove it instead`);
  }
  return encode(`set ${escapeSpecials(`"${name}=${value ?? ""}"`)}`, subject);
}

/**
 * Builds the statement for a change of folder, and of drive with it.
 *
 * @param path - The folder.
 * @returns The statement.
 * @throws {ConfigurationError} For a path that `cd` would misread or decline.
 */
export function cdStatement(path: string): Statement {
  const subject = phrase`The folder ${JSON.stringify(path)}`;
  if (/^[\\/]{2}/.test(path)) {
    throw new ConfigurationError(
      phrase`${subject} is a UNC path, where cmd cannot work: map a drive`,
    );
  }
  if (/["*?<>|\n]/.test(path)) {
    throw new ConfigurationError(
      phrase`${subject} holds a wildcard, or a character no folder can have`,
    );
  }
  return encode(`cd /d "${path.replaceAll("/", "\\")}"`, subject);
}

/**
 * Builds the statement that starts a program.
 *
 * @param launch - The executable and its command line.
 * @returns The statement.
 * @throws {ConfigurationError} When cmd cannot carry the command line.
 */
export function programStatement(launch: WindowsLaunch): Statement {
  return encode(
    `"${launch.file}" ${escapeSpecials(launch.commandLine)}`,
    phrase`The argument list`,
  );
}
