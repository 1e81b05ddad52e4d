import type { CommandExit } from "@shell-next/core/driver";
import type { StreamPaths } from "@shell-next/native";
import { overrideWords } from "../protocol/overrides.js";
import { call } from "../protocol/routines.js";
import type { ScriptTask } from "../task/script.js";
import type { Runner, RunSite } from "./runner.js";
import { ScriptStop } from "./script-stop.js";

/** The status of a script that was stopped between commands that succeeded, as after Ctrl-C. */
const INTERRUPTED = 130;

/** Milliseconds for the processes of a script that stopped itself: the default of `timeouts.softStop`. */
const OWN_STOP_GRACE_MS = 10_000;

/** Runs a script in the shell itself, so that its changes last. */
export class InShellRunner implements Runner {
  readonly #site: RunSite;
  readonly #task: ScriptTask;

  /**
   * Sends nothing until `run`.
   *
   * @param site - The command.
   * @param task - The script.
   */
  constructor(site: RunSite, task: ScriptTask) {
    this.#site = site;
    this.#task = task;
  }

  /**
   * Runs the script.
   *
   * @param paths - Its streams.
   * @returns How it ended.
   */
  async run(paths: StreamPaths): Promise<CommandExit> {
    const { shell, request, control } = this.#site;
    if (control.isStopped) return control.finish(null);
    const scope = shell.watch();
    let stop: ScriptStop | undefined;
    control.attach(scope, () => {
      stop ??= new ScriptStop(this.#site, scope);
      return stop;
    });
    const script = this.#task.toScript();
    const report = await shell.runScript(script, shell.redirect(paths), {
      overrides: overrideWords(request),
      isGuarded: request.guarded,
      leaving() {
        // A script can send itself the stop signal, and must not be left waiting either.
        if (!control.isStopped) control.softStop(OWN_STOP_GRACE_MS);
        stop?.letShellLeave();
      },
      cleaning: () => stop?.spareExitTrap(),
    });
    if (script.setup) shell.interpreter.send("sn_text=\n");
    shell.context.status = report.code || (control.stopping ? INTERRUPTED : 0);
    const finishing = control.finish(shell.context.status);
    if (!report.wasUnwound && !control.stopping) return finishing;
    // No more signals will come once the stop is over, and no child is still dying.
    const exit = await finishing;
    shell.interpreter.send(`${call("sn_recover")}\n`);
    return exit;
  }
}
