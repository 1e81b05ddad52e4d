import type { CommandExit } from "@shell-next/core/driver";
import type { StreamPaths } from "@shell-next/native";
import { ENTER_IN_SUBSHELL, overrideWords } from "../protocol/overrides.js";
import { keepingStatus } from "../syntax/status.js";
import type { Task } from "../task/task.js";
import type { Runner, RunSite } from "./runner.js";

/** Runs a program or an isolated script in a fork, for which the shell waits. */
export class ForegroundRunner implements Runner {
  readonly #site: RunSite;
  readonly #task: Task;

  /**
   * Sends nothing until `run`.
   *
   * @param site - The command.
   * @param task - What it runs.
   */
  constructor(site: RunSite, task: Task) {
    this.#site = site;
    this.#task = task;
  }

  /**
   * Runs the task.
   *
   * @param paths - Its streams.
   * @returns How it ended.
   */
  async run(paths: StreamPaths): Promise<CommandExit> {
    const { shell, request, control } = this.#site;
    if (control.isStopped) return control.finish(null);
    const overrides = overrideWords(request);
    const compound = this.#task.code(shell, overrides ? ENTER_IN_SUBSHELL : "");
    control.attach(shell.watch());
    const code = keepingStatus(`${compound} ${shell.redirect(paths)}`);
    shell.context.status = await shell.runCompound(code, { overrides });
    return control.finish(shell.context.status);
  }
}
