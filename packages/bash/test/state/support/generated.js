import fc from "fast-check";

/** Bytes that quoting gets wrong, among any others. */
const BYTE = fc.oneof(
  fc.constantFrom(..."\x01\x7f\\'\"$`\n\r\t ]=[()@*!#~\xff\xc3\xa9"),
  fc.integer({ min: 1, max: 255 }).map((code) => String.fromCharCode(code)),
  fc.constantFrom("\ndeclare -x FAKE=", "$(exit 9)", "\\001", "hidden\n"),
);
const bytes = (minLength = 0) => fc.string({ unit: BYTE, minLength, maxLength: 8 });
const flags = (letters) => fc.subarray([...letters]).map((chosen) => chosen.join(""));
const pairs = (key) =>
  fc.uniqueArray(fc.tuple(key, bytes()), { selector: ([k]) => k, maxLength: 4 });
const kind = (letter, others, value) =>
  fc.record({ attributes: flags(others).map((rest) => letter + rest), value });

const VARIABLE = fc.oneof(
  kind("", "rtx", bytes()),
  kind("a", "rx", pairs(fc.nat(5_000_000).map(String))),
  kind("A", "rx", pairs(bytes(1))),
  kind("n", "r", fc.constantFrom("HOME", "missing", "list[1]")),
  fc.constantFrom("i", "l", "u").chain((letter) => kind(letter, "rx", bytes())),
  fc.constantFrom("", "a", "A", "i").chain((letter) => kind(letter, "rx", fc.constant(undefined))),
);

/** Variables, the texts that exported functions print, and aliases. */
export const DEFINITIONS = fc.record({
  variables: fc
    .array(VARIABLE, { minLength: 20, maxLength: 40 })
    .map((all) => all.map((variable, index) => ({ name: `v${index}`, ...variable }))),
  // Bash 4.4 prints its own marker before these two bytes in a function.
  texts: fc.array(
    bytes().map((text) => text.replaceAll("\x01", "").replaceAll("\x7f", "")),
    { maxLength: 5 },
  ),
  aliases: fc.array(bytes(), { maxLength: 5 }),
});

/** Sets a variable without the quoting that is under test. */
function assign(name, text) {
  const octal = Array.from(text, (byte) => `\\${byte.charCodeAt(0).toString(8).padStart(3, "0")}`);
  return text === "" ? `${name}=` : `printf -v ${name} '${octal.join("")}'`;
}

function defineVariable({ name, attributes, value }) {
  const declaration = `declare -g${attributes} ${name}`;
  if (value === undefined) return [declaration];
  if (attributes.includes("n")) return [`${declaration}='${value}'`];
  if (typeof value === "string") return [assign(name, value), declaration];
  const elements = value.map(
    ([key, element]) => `${assign("k", key)}; ${assign("e", element)}; ${name}[$k]=$e`,
  );
  return [`declare -${attributes[0]} ${name}=()`, ...elements, declaration];
}

/** An ASCII script that makes the definitions. */
export function scriptFor({ variables, texts, aliases }) {
  return [
    ...variables.flatMap(defineVariable),
    ...texts.map(
      (text, n) => `${assign("e", text)}; eval "f${n}() { printf %s \${e@Q}; }"; export -f f${n}`,
    ),
    ...aliases.map((text, n) => `${assign("e", text)}; alias "a${n}=$e"`),
    "unset k e",
  ].join("\n");
}
