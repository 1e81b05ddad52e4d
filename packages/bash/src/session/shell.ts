import { CommandStartupError, type Environment, SessionStateError } from "@shell-next/core";
import type { CommandFile, PathWire, PosixScope } from "@shell-next/native";
import { quote } from "../syntax/quote.js";
import { keepingStatus } from "../syntax/status.js";
import type { Line } from "./line.js";
import type { Memory, Report } from "./memory.js";

/** Runs the script file. */
const RUN_FILE = '\\builtin . "$sn_s"';

/**
 * Ends a line that may have run `eval`. After one that ended inside a quote, Bash 5.2 sees no reserved
 * word until it has read an empty line.
 */
const BREAK = "\n\n";

/**
 * Words a folder for `cd`, so that `-` and `CDPATH` mean nothing.
 *
 * @param path - The folder.
 * @returns One word.
 */
export function folderWord(path: string): string {
  return quote(path.startsWith("/") ? path : `./${path}`);
}

/**
 * Words a change for `sn_set`.
 *
 * @param name - The variable.
 * @param value - Its value, or undefined to remove it.
 * @returns One word.
 */
export function variableWord(name: string, value: string | undefined): string {
  return quote(value === undefined ? name : `${name}=${value}`);
}

/** One live Bash, as its commands see it. */
export class Shell {
  readonly line: Line;
  readonly memory: Memory;
  readonly file: CommandFile;
  readonly wire: PathWire;

  /**
   * Joins the parts.
   *
   * @param line - Carries requests.
   * @param memory - What is known of the shell's state.
   * @param file - Carries commands.
   * @param wire - Holds the file and the pipes.
   */
  constructor(line: Line, memory: Memory, file: CommandFile, wire: PathWire) {
    this.wire = wire;
    this.line = line;
    this.memory = memory;
    this.file = file;
  }

  /**
   * Follows the next command.
   *
   * @returns The processes that it will start.
   */
  watch(): PosixScope {
    const { interpreter, lastReport } = this.line;
    return interpreter.enclosure.watchCommand({
      interpreter: interpreter.pid,
      serial: lastReport,
      lastPid: this.memory.lastJob,
    });
  }

  /**
   * Runs code at the shell's top level, with its standard streams closed and options parked. The
   * script file replies by itself, and `sn_end` follows only if it was left early.
   *
   * @param code - Bash code, which goes to the disk, and leaves its status in `PIPESTATUS`.
   * @returns The shell's report.
   */
  run(code: string): Promise<Report> {
    const { token } = this.line.interpreter;
    const options = this.memory.options ? "${sn_at[3]-$-}" : "$-";
    return this.line.report((id) => {
      const words = `'${token}[${id}:'"$PIPESTATUS ${options}"']${token}'`;
      const reply = `\\builtin echo ${words} >|"$sn_replies"||\\builtin exit`;
      // The second lines are read while the host is busy with the reply.
      this.file.write(`${code};${reply}${BREAK}sn_at=(sn_next)\n`);
      return `${keepingStatus(RUN_FILE)}\n"\${sn_at-sn_end}" ${id}${BREAK}`;
    });
  }

  /**
   * Runs code that may involve traps, and tidies the shell after it, which takes longer than most
   * builtins. The streams are opened around the whole file, so that an EXIT trap still has them.
   *
   * @param code - Bash code, which goes to the disk.
   * @param streams - Its redirections.
   * @returns The shell's report.
   */
  runThoroughly(code: string, streams: string): Promise<Report> {
    return this.line.report((id) => {
      this.file.write(`${code};{ sn_quit "$PIPESTATUS" "$-";} >/dev/null 2>&1\n`);
      return `${keepingStatus(`{ ${RUN_FILE};} ${streams}`)}\nsn_end ${id}${BREAK}`;
    });
  }

  /**
   * Does something under one command's own folder and variables.
   *
   * @param cwd - The folder, if any.
   * @param env - The variables, if any.
   * @param action - What to do.
   * @returns Its result.
   * @throws A `CommandStartupError` if the shell declines the folder or a variable.
   */
  async within<Result>(
    cwd: string | undefined,
    env: Environment | undefined,
    action: () => Promise<Result>,
  ): Promise<Result> {
    const entries = Object.entries(env ?? {});
    const removed = entries.filter(([, value]) => value === undefined);
    const assigned = entries.filter(([, value]) => value !== undefined);
    const words = [...removed, ...assigned].map(([name, value]) => variableWord(name, value));
    const folder = cwd ? folderWord(cwd) : "''";
    try {
      await this.line.ask(`sn_enter ${folder} ${removed.length} ${words.join(" ")}`);
      return await action();
    } catch (error) {
      throw error instanceof SessionStateError ? new CommandStartupError(error.message) : error;
    } finally {
      await this.line.ask("sn_leave");
    }
  }
}
