/** Where a value stands in a script. In the texts, each other value is a NUL. */
export interface Position {
  readonly quoted: boolean;
  /** Whether it follows a caret, or stands where cmd would read it as part of a `%` reference. */
  readonly captured: boolean;
  /** Its command up to the value, without any `if`, `for`, `@`, `(` or `RUNNER` that leads to it. */
  readonly command: string;
  /** The literal text that follows it, and a NUL if another value follows that. */
  readonly after: string;
  /** Its whole line, with those that a caret joins to it. */
  readonly line: Line;
}

/** A line's text, filled in once its end is known. */
interface Line {
  text: string;
  /** Whether it is past a point where only running it would tell what is in quotes. */
  uncertain: boolean;
}

/** The pieces that decide a position: a `%` reference, closed or not, `) else`, or one character. */
const TOKEN: RegExp = /%%~?\w*|%[\d*]|%~[a-z]*(?:\$\w+:)?\d|%[^%\n]*%?|\) *else\b|\r\n|./gis;

/** The names of cmd's own commands that take paths, as the source of a pattern. */
export const PATH_COMMAND: string = String.raw`(?:cd|chdir|copy|del|dir|erase|md|mkdir|mklink|move|pushd|rd|ren|rename|rmdir|type)(?![\w-]|\.(?:exe|com))`;

/** A `call`, `start` or `cmd /c` that hands its text to one of those. */
const RUNNER: string = String.raw`(?:(?:call|start(?:\s+"[^"]*")?|cmd(?:\.exe)?|%comspec%)(?:\s*/[\w:]+)*\s+)+(?=${PATH_COMMAND})`;

/** One word of a condition or a redirection, and what may stand before a command's own name. */
const WORD: string = String.raw`(?:"[^"]*"|[^\s"=])+`;
const LEAD: RegExp = new RegExp(
  String.raw`^(?:[\s@(]|${RUNNER}|\d?[<>]+\s*${WORD}\s|for\s.*?\)\s*do\b|if\s+(?:/i\s+)?(?:not\s+)?` +
    String.raw`(?:(?:exist|defined|errorlevel)\s+|${WORD}(?:\s*==\s*|\s+(?:equ|neq|lss|leq|gtr|geq)\s+))${WORD}\s)*`,
  "is",
);

/**
 * Follows cmd's parser through a template's literal text.
 *
 * @param parts - The literal text around the values.
 * @returns The position of each value.
 */
export function findPositions(parts: readonly string[]): Position[] {
  const positions: Position[] = [];
  let [line, command, quoted, escaped]: [Line, string, boolean, boolean] = [
    { text: "", uncertain: false },
    "",
    false,
    false,
  ];
  // NUL is in no valid script, so it can hold each value's place.
  for (const [token] of parts.join("\0").matchAll(TOKEN)) {
    if (token.includes("\0")) {
      const next = positions.length + 1;
      positions.push({
        quoted,
        captured: escaped || line.uncertain || token !== "\0" || /%%(?:~\w*)?$/.test(command),
        // A caret before a letter means nothing, so it must not hide a name.
        command: command.replace(/\^(?=[a-z])/gi, "").replace(LEAD, ""),
        after: parts[next] + (next < parts.length - 1 ? "\0" : ""),
        line,
      });
    }
    line.text += token;
    command += token;
    if (escaped) {
      // An escaped line break also escapes the first character of the next line.
      escaped = token.endsWith("\n") && command.endsWith(`^${token}`);
    } else if (token.endsWith("\n")) {
      [line, command, quoted] = [{ text: "", uncertain: false }, "", false];
    } else if (!quoted && token === "^") {
      escaped = true;
    } else if (!quoted && /^(?:[&|]|\) *else)$/i.test(token) && !command.endsWith(">&")) {
      command = "";
    } else if (token === '"') {
      quoted = !quoted;
    } else if (token.includes('"')) {
      // Whether the quote in %NAME:"=% counts depends on whether NAME is defined.
      line.uncertain = true;
    }
  }
  return positions;
}
