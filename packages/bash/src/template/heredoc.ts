import { readExpansion } from "./expansion.js";
import type { Reader } from "./reader.js";
import { SLOT, type Source } from "./source.js";
import { emptyWord } from "./syntax-tree.js";

/** A heredoc whose body has not been read yet. */
export interface Heredoc {
  readonly delimiter: string;
  /** Whether the body is taken as it is, with no expansions. */
  readonly quoted: boolean;
  readonly stripsTabs: boolean;
}

/** The delimiters that the reader understands: plain, after a backslash, or wholly in quotes. */
const DELIMITER = /(\\?[\w.+@%!^,~-]+|'[^'\n\0]+'|"[^"\n\0$`\\]+")(?=[ \t\n;&|<>)]|$)/y;

/** Expands to nothing, so it separates a value from a variable's name, a delimiter or a stripped tab. */
const NOTHING = "${0:0:0}";

/**
 * Where an escaped value needs it: at the start of a line; after a backslash that may end one, which
 * Bash 4.4 joins to the next within `$(...)`; and before a backslash that GBK would take for the
 * second byte of a character.
 */
const NEEDS_NOTHING = /(?<=\n)|(?<=\\)(?=\n|$)|(?<=[^\0-~])(?=\\)/g;

/**
 * Reads a heredoc's delimiter.
 *
 * @param reader - The list that the heredoc is in, just after its operator.
 * @param stripsTabs - Whether the operator was `<<-`.
 */
export function readHeredocStart(reader: Reader, stripsTabs: boolean): void {
  const word = reader.source.take(DELIMITER);
  // Within $(...), Bash 4.4 follows only one heredoc a line.
  const crowded = reader.nesting === "substitution" && reader.heredocs.length > 0;
  if (word === undefined || crowded || reader.nesting === "heredoc") {
    reader.source.refuseRest("a nested heredoc, or one whose delimiter is not a plain word");
    return;
  }
  const delimiter = word.replace(/^\\|^(['"])(.*)\1$/s, "$2");
  reader.heredocs.push({ delimiter, quoted: delimiter !== word, stripsTabs });
}

/**
 * Tells whether a line may end a heredoc. Within `$(...)`, Bash also accepts the likes of `EOF)`.
 *
 * @param reader - The list that the heredoc is in.
 * @param heredoc - The heredoc.
 * @param line - One line of it.
 * @returns What follows the delimiter on a line that may end it.
 */
function afterDelimiter(reader: Reader, heredoc: Heredoc, line: string): string | undefined {
  const text = heredoc.stripsTabs ? line.replace(/^\t+/, "") : line;
  if (!text.startsWith(heredoc.delimiter)) return undefined;
  const rest = text.slice(heredoc.delimiter.length);
  return rest === "" || (reader.nesting !== "script" && /[)\0]/.test(rest)) ? rest : undefined;
}

/**
 * Puts values into one line of a quoted heredoc, where nothing can be escaped.
 *
 * @param reader - The list that the heredoc is in.
 * @param heredoc - The heredoc.
 * @param line - The line.
 */
function fillQuotedLine(reader: Reader, heredoc: Heredoc, line: string): void {
  const source: Source = reader.source;
  const first = source.replacements.length;
  const text = (heredoc.stripsTabs ? line.replace(/^\t+/, "") : line).replaceAll(SLOT, () =>
    source.fill((value) => source.checkHeredocBytes(value)),
  );
  if (source.replacements.length === first) return;
  const advice = ": leave the delimiter unquoted, or use option input";
  if (text.split("\n").some((part) => afterDelimiter(reader, heredoc, part) !== undefined)) {
    source.refuse(`would end its quoted heredoc${advice}`, first);
  }
  if (reader.nesting !== "script" && /\\(\n|$)/.test(text)) {
    source.refuse(`would lose a line break to its quoted heredoc in Bash 4.4${advice}`, first);
  }
  if (heredoc.stripsTabs && /(^|\n)\t/.test(text)) {
    source.refuse(`would lose a tab to its quoted <<- heredoc${advice}`, first);
  }
}

/**
 * Escapes the values of an unquoted heredoc.
 *
 * @param reader - The list that the heredoc is in. Its source ends where the body does.
 */
function readExpandingBody(reader: Reader): void {
  const { source } = reader;
  while (!source.done) {
    if (source.take(/[^\0$`\\]+/y)) continue;
    const slot = source.take(/(?<=[ ="'/:])\0/y) ? "" : source.take(/\0/y) && NOTHING;
    if (slot === undefined) readExpansion(reader, emptyWord(), "heredoc");
    else {
      source.fill(
        (value) =>
          slot +
          source
            .checkHeredocBytes(value)
            .replace(/[\\$`]/g, "\\$&")
            .replace(NEEDS_NOTHING, () => NOTHING),
      );
    }
  }
}

/**
 * Reads a heredoc's body and its last line.
 *
 * @param reader - The list that the heredoc is in, at the start of a line.
 * @param heredoc - The heredoc.
 */
export function readHeredocBody(reader: Reader, heredoc: Heredoc): void {
  const { source } = reader;
  const { text, position: start } = source;
  let end = start;
  let rest: string | undefined;
  while (rest === undefined && !source.done) {
    const line = source.take(heredoc.quoted ? /[^\n]*/y : /([^\n\\]+|\\.?)*/sy) as string;
    source.take(/\n/y);
    rest = afterDelimiter(reader, heredoc, heredoc.quoted ? line : line.replaceAll("\\\n", ""));
    if (rest === undefined) end = source.position;
    if (rest === undefined && heredoc.quoted) fillQuotedLine(reader, heredoc, line);
  }
  const next = source.position;
  if (!heredoc.quoted) {
    source.text = text.slice(0, end);
    source.position = start;
    readExpandingBody(reader);
    source.text = text;
  }
  source.position = next;
  if (rest) source.refuseRest("a line that starts with its heredoc's delimiter");
}
