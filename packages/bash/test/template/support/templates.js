import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { script } from "../../../src/template/script.js";

/** Calls the tag on code in which each § stands for the next value, and each ¤ for a dollar sign. */
export function make(code, ...values) {
  return script(code.replaceAll("¤", "$").split("§"), ...values);
}

/** The text of the script that `make` makes. */
export function fill(code, ...values) {
  return make(code, ...values).text;
}

/** Runs Bash code in a new folder that holds these files. Returns its output and what is in `work`. */
function runIn(bash, code, files, locale = "C") {
  const folder = mkdtempSync(join(tmpdir(), "template-"));
  try {
    for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
    const output = execFileSync(bash, ["-c", `mkdir work; cd work; ${code}`], {
      cwd: folder,
      env: { PATH: process.env.PATH, HOME: join(folder, "work"), LC_ALL: locale },
      stdio: ["ignore", "pipe", "inherit"],
      timeout: 120_000,
      encoding: "utf8",
    });
    return { output, files: readdirSync(join(folder, "work")) };
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** Runs each script as a file of its own. Returns what each printed, and the files they made. */
export function runAll(bash, scripts, locale = "C.UTF-8") {
  const loop = `for ((i = 0; i < ${scripts.length}; i++)); do
    (. ../$i) </dev/null 2>&1; printf '\\0'; done`;
  const { output, files } = runIn(bash, loop, { ...scripts }, locale);
  return { outputs: output.split("\0").slice(0, -1), files };
}

/** The text that the tag makes, or undefined if it refuses. */
export function tryFill(code, ...values) {
  try {
    return fill(code, ...values);
  } catch (error) {
    if (error.code !== "CONFIGURATION") throw error;
    return undefined;
  }
}

/** Runs each script in a subshell, with lines to read, and returns those that made the file `ran`. */
export function thoseThatRan(bash, scripts) {
  const files = { scripts: scripts.map((text) => `${text}\0`).join(""), lines: "1\n2\n" };
  const loop = `count=0; while IFS= read -r -d '' -u 3 code; do
    (eval "$code") <../lines &>/dev/null 3<&-
    [[ ! -e ran ]] || { echo $count; rm ran; }; ((++count)); done 3<../scripts; echo $count`;
  const numbers = runIn(bash, loop, files).output.trim().split("\n");
  if (Number(numbers.pop()) !== scripts.length) throw new Error("Not every script was run");
  return numbers.map((index) => scripts[index]);
}
