import {
  type Check,
  checkBoolean,
  entriesOf,
  fieldsOf,
  listOf,
  refuse,
  where,
} from "@shell-next/core/internal";
import {
  BASH_VARIABLES,
  type Bytes,
  SESSION_PREFIX,
  type ShellFunction,
  type ShellState,
  STARTUP_OPTIONS,
  type Switches,
  type Variable,
} from "./model.js";

/** What a checkpoint holds. Traps and limits belong to one process, and stay with it. */
export type StoredState = Omit<ShellState, "limits" | "traps">;

/** Finds a character that is NUL, or is no byte. */
const NOT_A_BYTE = /[\0\u0100-\uffff]/;

/** Finds what would end or expand the name in `function NAME`, which cannot be quoted. */
const NOT_IN_A_FUNCTION_NAME = /^#|[ \t\n|&;()<>'"`$\\]/;

/**
 * Makes a check for bytes.
 *
 * @param expectation - Completes "... must be".
 * @param test - Tells whether they are right.
 * @returns The check.
 */
function bytes(expectation: string, test: (text: Bytes) => boolean): Check<Bytes> {
  return where(
    expectation,
    (value: unknown) => typeof value === "string" && !NOT_A_BYTE.test(value) && test(value),
  );
}

/**
 * Makes a check for an object that has every field, unless its check accepts undefined.
 *
 * @param checks - One for each field.
 * @returns The check.
 */
function record<Shape>(checks: { [Key in keyof Shape]-?: Check<Shape[Key]> }): Check<Shape> {
  const checkPresent = fieldsOf<Shape>(checks);
  return (value, name) => {
    const shape = checkPresent(value, name);
    for (const [key, check] of Object.entries<Check<unknown>>(checks)) {
      if (shape[key as keyof Shape] === undefined) check(undefined, `${name}.${key}`);
    }
    return shape;
  };
}

/**
 * Makes a check for a list of definitions. A second one of a name would be subject to the first's
 * attributes, which can make Bash run its value.
 *
 * @param check - Checks one.
 * @returns The check.
 */
function definitions<Item extends { readonly name: Bytes }>(
  check: Check<Item>,
): Check<readonly Item[]> {
  return (value, name) => {
    const items = listOf(check)(value, name);
    const names = new Set(items.map((item) => item.name));
    return names.size === items.length ? items : refuse(name, "a list with no name twice", value);
  };
}

/** Accepts any value of Bash's. */
const checkBytes: Check<Bytes> = bytes("a string of bytes (U+0001 to U+00FF)", () => true);

/** Accepts a variable, but for its value. */
const checkDeclaration: Check<Variable> = record<Variable>({
  name: bytes(
    "a variable's name",
    (name) => /^[A-Za-z_]\w*$/.test(name) && !name.startsWith(SESSION_PREFIX),
  ),
  attributes: bytes("letters that `declare` takes", (letters) => /^[aAcilnrtux]*$/.test(letters)),
  value: (value) => value as Variable["value"],
});

/**
 * Checks a variable, and that its value is of the kind that its attributes say.
 *
 * @param input - The variable.
 * @param place - Where it stood, for the message.
 * @returns It.
 */
function checkVariable(input: unknown, place: string): Variable {
  const variable = checkDeclaration(input, place);
  const { name, attributes, value } = variable;
  if (BASH_VARIABLES.has(name) && (attributes !== "x" || value !== undefined)) {
    refuse(place, "only exported, since Bash sets that variable itself", input);
  }
  if (attributes.replace(/[^aAn]/g, "").length > 1) {
    refuse(`${place}.attributes`, "at most one of a, A and n", attributes);
  }
  if (value === undefined) return variable;
  const checkKey = attributes.includes("A")
    ? bytes("a key that is not empty", (key) => key !== "")
    : bytes("an index in decimal", (key) => /^(0|[1-9]\d{0,18})$/.test(key));
  const checkElement: Check<unknown> = (element, at) => {
    const pair = listOf(checkBytes)(element, at);
    return pair.length === 2
      ? checkKey(pair[0], `${at}[0]`)
      : refuse(at, "a key and a value", pair);
  };
  (/a/i.test(attributes) ? listOf(checkElement) : checkBytes)(value, `${place}.value`);
  return variable;
}

/**
 * Checks options. One that this Bash lacks is allowed, since a later Bash may have written it.
 *
 * @param value - The options.
 * @param place - Where they stood, for the message.
 * @returns Them.
 */
function checkSwitches(value: unknown, place: string): Switches {
  for (const [name, isOn] of entriesOf(value, place)) {
    if (!/^[a-z][\w-]*$/.test(name) || STARTUP_OPTIONS.has(name)) {
      refuse(`Each key of ${place}`, "an option that a script can set", name);
    }
    checkBoolean(isOn, `${place}.${name}`);
  }
  return value as Switches;
}

/** Accepts a checkpoint's state. Each name that the loader writes unquoted is checked to be one word. */
export const checkStoredState: Check<StoredState> = record<StoredState>({
  folder: record<StoredState["folder"]>({
    path: bytes("an absolute path", (path) => path.startsWith("/")),
    stack: listOf(checkBytes),
  }),
  variables: definitions(checkVariable),
  functions: definitions(
    record<ShellFunction>({
      name: bytes(
        "a function's name",
        (name) =>
          !NOT_IN_A_FUNCTION_NAME.test(name) &&
          !["", "builtin"].includes(name) &&
          !name.startsWith(SESSION_PREFIX),
      ),
      attributes: bytes("some of the letters r, t and x", (letters) => /^[rtx]*$/.test(letters)),
      body: (value, name) => (value === undefined ? value : checkBytes(value, name)),
    }),
  ),
  aliases: definitions(
    record<StoredState["aliases"][number]>({
      name: bytes("an alias's name", (name) => /^[^ \t\n=/|&;()<>'"`$\\]+$/.test(name)),
      text: checkBytes,
    }),
  ),
  options: checkSwitches,
  shopts: checkSwitches,
  umask: bytes("a mode in octal", (mode) => /^0?[0-7]{3}$/.test(mode)),
  parameters: listOf(checkBytes),
});
