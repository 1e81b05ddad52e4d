/**
 * What a builtin does with an argument.
 *
 * - `text`: nothing that could run it.
 * - `plain`: it may be expanded, so only a plain word is safe.
 * - `name`: it names a variable.
 * - `output`: it names a variable that the builtin stores text in.
 * - `code`: it is run, or decides what is.
 */
export type Role = "text" | "plain" | "name" | "output" | "code";

/** How a builtin reads its arguments. */
export interface Usage {
  /** The role of each option's argument, by the option's letter. Other options take none. */
  readonly options: Readonly<Record<string, Role>>;
  /** The role of each operand. The last is also that of any further ones. */
  readonly operands: readonly Role[];
}

/** Every builtin of Bash 4.4 to 5.3. One that no table below has gets no value at all. */
export const BUILTINS: ReadonlySet<string> = new Set(
  `. : [ alias bg bind break builtin caller cd command compgen complete compopt continue declare
  dirs disown echo enable eval exec exit export false fc fg getopts hash help history jobs kill let
  local logout mapfile popd printf pushd pwd read readarray readonly return set shift shopt source
  suspend test times trap true type typeset ulimit umask unalias unset wait`.split(/\s+/),
);

/**
 * The builtins that evaluate no argument, whatever their options. `exec` and `source` run the file
 * that an argument names, as a program would, but never the argument itself.
 */
export const TAKES_TEXT: ReadonlySet<string> = new Set(
  `. : bg break caller cd continue dirs disown echo exec exit false fg help kill logout popd pushd
  pwd return set shift shopt source suspend times true type ulimit umask unalias`.split(/\s+/),
);

/** The builtins whose arguments are names or assignments. */
export const DECLARES: ReadonlySet<string> = new Set([
  "declare",
  "typeset",
  "local",
  "readonly",
  "export",
]);

/** The usage of `mapfile`, which has two names. */
const MAPFILE: Usage = {
  options: { C: "code", c: "text", d: "text", n: "text", O: "text", s: "text", u: "text" },
  operands: ["output"],
};

/** The builtins that are safe for a value in some places only. */
export const USAGES: ReadonlyMap<string, Usage> = new Map<string, Usage>([
  ["printf", { options: { v: "output" }, operands: ["text"] }],
  [
    "read",
    {
      options: {
        a: "output",
        d: "text",
        i: "text",
        n: "text",
        N: "text",
        p: "text",
        t: "text",
        u: "text",
      },
      operands: ["output"],
    },
  ],
  ["mapfile", MAPFILE],
  ["readarray", MAPFILE],
  ["getopts", { options: {}, operands: ["text", "output", "text"] }],
  ["unset", { options: {}, operands: ["name"] }],
  ["wait", { options: { p: "name" }, operands: ["text"] }],
  ["hash", { options: { p: "code" }, operands: ["text"] }],
  ["jobs", { options: { x: "code" }, operands: ["plain"] }],
  [
    "compgen",
    {
      options: {
        A: "text",
        o: "text",
        P: "text",
        S: "text",
        G: "plain",
        X: "plain",
        W: "plain",
        C: "code",
        F: "code",
        V: "output",
      },
      operands: ["plain"],
    },
  ],
]);
