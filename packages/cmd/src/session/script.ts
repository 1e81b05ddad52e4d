import { win32 } from "node:path";
import { SessionBrokenError, type SessionScript } from "@shell-next/core";
import type { CommandExit } from "@shell-next/core/driver";
import { phrase } from "@shell-next/core/internal";
import type { ScriptFile } from "@shell-next/native";
import { toBatchFile } from "../syntax/batch-file.js";
import { keepShellAtExit } from "../syntax/exits.js";
import { CmdCommand } from "./command.js";
import { privatePath } from "./helpers.js";

/** The code for a script that cmd abandoned with ERRORLEVEL still 0: what `cmd /c` would exit with. */
const SYNTAX_ERROR: number = 255;

/** Text that only delayed expansion changes. The same with `%` goes only while extensions are on. */
const DELAYED_PROBE: string = "!sn_folder:~0,0!";

/** A `SessionScript`: a batch file that the session's own cmd runs. */
export class ScriptCommand extends CmdCommand {
  #file: ScriptFile | undefined;
  /** Whether cmd may be reading the file, which it opens again for every line. */
  #inUse = false;
  #killed = false;

  /**
   * Reports the end of the shell, by the script or by a stop.
   *
   * @param exit - The loss.
   * @returns What to report.
   */
  async lost(exit: CommandExit): Promise<CommandExit> {
    this.#inUse = false;
    const { code } = exit.status;
    // Node gives a process's exit code without a sign, and ERRORLEVEL has one.
    if (!this.#killed) return { ...exit, status: { code: code && code | 0 } };
    return {
      ...exit,
      forced: true,
      containment: await this.shell.killCommand(),
    };
  }

  /**
   * Removes the batch file. One that cmd never came back from goes with the private folder.
   *
   * @returns A promise that resolves once that is done.
   */
  async release(): Promise<void> {
    if (!this.#inUse) await this.#file?.remove();
  }

  /**
   * Writes the batch file.
   *
   * @returns A promise that rejects when it cannot be written.
   */
  protected async plan(): Promise<void> {
    const { text } = this.request.command as SessionScript;
    this.shell.interpreter.enclosure.repairFolder();
    const batch = toBatchFile(text);
    const content = this.request.guarded ? keepShellAtExit(batch) : batch;
    this.#file = await this.shell.interpreter.writeScript(content, ".cmd");
  }

  /**
   * Sets the code page where it matters, in case an earlier command changed it.
   *
   * @returns The batch file's path.
   */
  protected async stage(): Promise<string> {
    if (/\P{ASCII}/u.test((this.request.command as SessionScript).text)) await this.shell.useUtf8();
    return privatePath(win32.basename((this.#file as ScriptFile).path));
  }

  /**
   * Runs the batch file.
   *
   * @param line - The control line's command.
   * @returns Its ERRORLEVEL.
   */
  protected async run(line: string): Promise<CommandExit> {
    const { control } = this.shell;
    this.#inUse = true;
    const { code, returned } = await control.run(line);
    // It ended just as it was stopped. The shell is dying even so, and `lost` will report that.
    if (this.#killed) return new Promise(() => {});
    this.#inUse = false;
    if (returned) return { status: { code } };
    const status = { code: code || SYNTAX_ERROR };
    // cmd never undoes an abandoned script's setlocal, so its options may still be in force.
    if ((await control.echo(`${DELAYED_PROBE}%sn_folder:~0,0%`)) === DELAYED_PROBE)
      return { status };
    const cause = phrase`a syntax error left the script's setlocal options in force`;
    return { status, sessionLost: new SessionBrokenError(cause) };
  }

  /** Kills the shell: if only its programs were killed, it would go on with the script's next line. */
  protected interrupt(): void {
    this.#killed = true;
    this.shell.interpreter.abandon(
      new SessionBrokenError(phrase`cmd can stop a script only by ending`),
    );
  }
}
