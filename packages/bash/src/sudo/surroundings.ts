import { parseStat } from "@shell-next/native";
import { folderWord } from "../protocol/overrides.js";
import { fromBytes } from "../state/words.js";
import { quote } from "../syntax/quote.js";
import { missingFolder } from "./refusals.js";
import { type Steps, TO_HOST } from "./steps.js";

/** What an elevated command needs to know of the shell that starts it. */
export interface Surroundings {
  /** A word for the session's own Bash, even where `executable` is a wrapper. */
  readonly bash: string;
  /** The mark of the command's processes, where they can have one. */
  readonly mark: string | undefined;
  /** The time in milliseconds since boot, or NaN without `/proc`. */
  readonly now: number;
  /** Code that enters the command's folder, if it has one that the session's user may enter. */
  readonly enter: string;
  /** A word for that folder, if the user may not. */
  readonly closedFolder: string | undefined;
}

/** Prints the shell's path, its mark and its `stat`, each before a NUL. */
const DESCRIBE: string = [
  `\\builtin printf '%s\\0' "$sn_bash"`,
  "\\builtin ulimit -Sx",
  "IFS= \\builtin read -r sn_line </proc/self/stat",
  `\\builtin printf '\\0%s\\0' "$sn_line"`,
].join(";");

/**
 * Asks the shell about itself, and tries the command's folder.
 *
 * @param steps - The shell.
 * @param cwd - Option `cwd`.
 * @returns What it said.
 * @throws {CommandStartupError} When there is no such folder.
 */
export async function survey(steps: Steps, cwd: string | undefined): Promise<Surroundings> {
  const folder = cwd && folderWord(cwd);
  const cd = folder ? `\\builtin cd -- ${folder}` : "((1))";
  const { code, text } = await steps.run(
    `({ ${DESCRIBE};} 2>&-;\\builtin export LC_ALL=C;${cd}) ${TO_HOST}`,
  );
  const [bash, limit, stat, complaint] = text.split("\0") as [string, string, string, string];
  if (code !== 0 && !complaint.includes("Permission denied")) throw missingFolder(complaint);
  return {
    bash: quote(fromBytes(bash)),
    mark: /^\d+/.exec(limit)?.[0],
    now: Number(parseStat(stat, "")?.started),
    enter: code === 0 ? `${cd} 2>&-||\\builtin exit 126;` : "",
    closedFolder: code === 0 ? undefined : folder,
  };
}
