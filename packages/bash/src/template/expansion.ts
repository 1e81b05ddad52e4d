import type { Reader } from "./reader.js";
import { addLiteral, emptyWord, UNKNOWN, type Word } from "./syntax-tree.js";

/** What surrounds an expansion. */
type Quoting = "bare" | "quoted" | "ansi-c" | "heredoc";

/** The reason for refusing a value in any form of arithmetic. */
export const IN_ARITHMETIC = "is in arithmetic, which Bash evaluates even in quotes";

/**
 * Reads to the bracket that closes a group.
 *
 * @param reader - The list that the group is in.
 * @param brackets - The opening bracket, where it nests, and the closing one.
 * @param ambiguous - What Bash may read in more than one way in this group.
 * @param quoting - What surrounds the group.
 */
export function readGroup(
  reader: Reader,
  brackets: "()" | "[]" | "}",
  ambiguous: RegExp,
  quoting: Quoting = "bare",
): void {
  const { source } = reader;
  source.nest(() => {
    for (let depth = 1; depth > 0 && !source.done; ) {
      if (source.peek(ambiguous)) source.refuseRest("brackets whose content Bash reads by context");
      else if (!reader.skipQuoted()) {
        const character = source.take(/[^$`\\]/y);
        if (character === undefined) readExpansion(reader, emptyWord(), quoting);
        else if (character === brackets.at(-1)) depth -= 1;
        else if (character === brackets[0]) depth += 1;
      }
    }
  });
}

/**
 * Reads what follows `((`, through `))`.
 *
 * @param reader - The list that the expression is in.
 */
export function readArithmetic(reader: Reader): void {
  const { source } = reader;
  // Within $(...), Bash 4.4 takes a shift for a heredoc.
  const ambiguous = reader.nesting === "script" ? /\s#/y : /\s#|<</y;
  source.forbid(IN_ARITHMETIC, () => readGroup(reader, "()", ambiguous));
  if (!source.take(/\)/y)) source.refuseRest("a (( that is not arithmetic (write it with a space)");
}

/**
 * Reads what starts with a backslash, a backtick or `$`.
 *
 * @param reader - The list that it is in.
 * @param word - The word so far, which takes on an escaped character, or `UNKNOWN`.
 * @param quoting - What surrounds it.
 */
export function readExpansion(reader: Reader, word: Word, quoting: Quoting): void {
  const { source } = reader;
  const escaped = source.skip(/\\.?/sy, "follows a backslash, which would escape its quoting");
  if (escaped !== undefined) {
    // In $'...', an escape may be the number of any character. Double quotes keep most backslashes.
    const isKept = quoting === "quoted" && !/[$`"\\\n]$/.test(escaped);
    const text = isKept ? escaped : escaped.slice(1).replace("\n", "");
    addLiteral(word, quoting === "ansi-c" ? UNKNOWN : text);
    return;
  }
  addLiteral(word, UNKNOWN);
  word.splits ||= quoting === "bare" || source.peek(/\$(@|\{!?\w*\[?@)/y) !== undefined;
  if (source.peek(/\$(\(?\\\n|\{[\s|])/y)) source.refuseRest("an unusual form of $");
  else if (source.take(/\$\(\(/y)) readArithmetic(reader);
  else if (source.take(/\$\(/y)) reader.readSubstitution(quoting === "heredoc");
  else if (source.take(/\$\[/y)) source.forbid(IN_ARITHMETIC, () => readGroup(reader, "[]", /#/y));
  else if (source.take(/\$\{/y)) {
    // Within double quotes, whether a single quote quotes depends on the operator and on POSIX mode.
    const ambiguous = quoting === "bare" ? /[<>]\(/y : /[<>]\(|'(?![^'"$`\\}]*')/y;
    source.forbid("is in a parameter expansion: assign it to a variable first", () =>
      readGroup(reader, "}", ambiguous, quoting),
    );
  } else if (!source.skip(/`([^`\\]|\\.)*`?/sy, "is in backticks: write $(...) instead")) {
    source.skip(/\$([$\0\d]|\w*)/y, "follows a $: write \\\\$ for a dollar sign");
  }
}
