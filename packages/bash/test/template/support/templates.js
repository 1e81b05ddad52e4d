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

/** Runs each script as a file of its own. Returns what each printed, and the files they made. */
export function runAll(bash, scripts, locale = "C.UTF-8") {
  const folder = mkdtempSync(join(tmpdir(), "template-"));
  try {
    for (const [index, text] of scripts.entries()) writeFileSync(join(folder, `${index}`), text);
    const loop = `mkdir work; cd work; for ((i = 0; i < ${scripts.length}; i++)); do
      (. ../$i) </dev/null 2>&1; printf '\\0'; done`;
    const output = execFileSync(bash, ["-c", loop], {
      cwd: folder,
      env: { PATH: process.env.PATH, LC_ALL: locale },
      stdio: ["ignore", "pipe", "inherit"],
      timeout: 120_000,
      encoding: "utf8",
    });
    return { outputs: output.split("\0").slice(0, -1), files: readdirSync(join(folder, "work")) };
  } finally {
    rmSync(folder, { recursive: true });
  }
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
  const folder = mkdtempSync(join(tmpdir(), "template-"));
  try {
    writeFileSync(join(folder, "scripts"), scripts.map((text) => `${text}\0`).join(""));
    writeFileSync(join(folder, "lines"), "1\n2\n");
    const loop = `count=0; while IFS= read -r -d '' -u 3 code; do
      (eval "$code") <lines &>/dev/null 3<&-
      [[ ! -e ran ]] || { echo $count; rm ran; }; ((++count)); done 3<scripts; echo $count`;
    const numbers = execFileSync(bash, ["-c", loop], {
      cwd: folder,
      env: { PATH: process.env.PATH, HOME: folder },
      stdio: ["ignore", "pipe", "inherit"],
      timeout: 120_000,
      encoding: "utf8",
    })
      .trim()
      .split("\n");
    if (Number(numbers.pop()) !== scripts.length) throw new Error("Not every script was run");
    return numbers.map((index) => scripts[index]);
  } finally {
    rmSync(folder, { recursive: true });
  }
}
