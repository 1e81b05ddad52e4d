import type { Awaitable, CommandExit } from "@shell-next/core/driver";
import type { OutputChannel } from "@shell-next/core/platform";
import type { PosixScope, StreamPaths } from "@shell-next/native";
import { ENTER_IN_SUBSHELL, overrideWords } from "../protocol/overrides.js";
import { quote } from "../syntax/quote.js";
import { keepingStatus } from "../syntax/status.js";
import type { Task } from "../task/task.js";
import { releasingChild, startChild } from "./released-child.js";
import type { Runner, RunSite } from "./runner.js";

/** Frees the shell, and keeps the supervisor alive through a job's `kill 0`, so that it can report. */
const DETACH = "\\builtin kill -STOP 0;\\builtin set +m;\\builtin trap '((1))' HUP INT TERM;";

/** Runs a background job. A fork of the shell, its supervisor, waits for it and prints its status. */
export class JobRunner implements Runner {
  job: PosixScope | undefined;
  readonly #site: RunSite;
  readonly #task: Task;
  #statusPipe: OutputChannel | undefined;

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
   * Starts the job, says that the shell is free, and waits.
   *
   * @param paths - Its streams.
   * @returns How it ended. The status is null if the supervisor was killed.
   */
  async run(paths: StreamPaths): Promise<CommandExit> {
    const { shell, request, control, observer } = this.#site;
    const { enclosure } = shell.interpreter;
    let report!: (status: number | null) => void;
    const status = new Promise<number | null>((resolve) => {
      report = resolve;
    });
    const pipe = await enclosure.openOutput({
      // The status is one small write, so it is never split.
      data: (data) => report(Number(Buffer.from(data).toString())),
      end: () => report(null),
    });
    this.#statusPipe = pipe;
    const overrides = overrideWords(request);
    const job = keepingStatus(`${this.#task.code(shell, "")} ${shell.redirect(paths)}`);
    const supervisor = `(${overrides ? ENTER_IN_SUBSHELL : ""}${DETACH}${job};\\builtin printf %s "$?")`;
    const code = releasingChild(`${supervisor} >|${quote(pipe.path)}`);
    const scope = shell.watch();
    const [pid] = await startChild(shell, (pid) => shell.runCompound(code, { overrides, pid }));
    void pipe.finish();
    this.job = enclosure.watchJob(pid, scope);
    control.attach(this.job);
    observer.detached();
    return control.finish(await status);
  }

  /**
   * Frees the status pipe.
   *
   * @returns A promise, if that takes time.
   */
  release(): Awaitable<void> {
    return this.#statusPipe?.release();
  }
}
