import { CommandStartupError } from "@shell-next/core";
import type {
  Awaitable,
  CommandExit,
  CommandObserver,
  CommandRequest,
  Containment,
} from "@shell-next/core/driver";
import {
  type DialectCommand,
  escalate,
  PipeTransport,
  type PosixScope,
  type ScriptFile,
  type StreamPaths,
  type Transport,
} from "@shell-next/native";
import type { Needs } from "../session/memory.js";
import type { Shell } from "../session/shell.js";
import { quote } from "../syntax/quote.js";
import { keepingStatus } from "../syntax/status.js";
import { ExecWatch, type OutputObserver } from "./exec-watch.js";
import { Halt } from "./halt.js";
import { JobStatus } from "./job.js";
import { slices } from "./slices.js";
import { asJob, asProcess, inShell, inSubshell, redirections } from "./wording.js";

/** Characters in the longest script that is quoted. Bash takes quadratic time over many quotes. */
const MAX_INLINE_SCRIPT = 16_384;

/** The status of a script that was stopped between commands that succeeded, as after Ctrl-C. */
const INTERRUPTED = 130;

/**
 * Follows a stop, once no more signals will come and no child is still dying. `wait` uses up Bash's
 * note that a signal came during the last `wait`, which would end the next at once.
 */
const FORGET_SIGNAL = "sn_recover;\\builtin wait 1||\\builtin :\n";

/** The statuses of a subshell whose program is missing, or cannot be run. */
const EXEC_FAILURES: readonly unknown[] = [126, 127];

/** How a wrapper, such as sudo or a terminal, changes a command. */
export interface CommandHooks {
  /** Words a group that runs in the shell itself, in place of the request's command. */
  body?(): string;
  /** Words a subshell or group around the command's own, inside its redirections. */
  wrap?(compound: string): string;
  /** Replaces the pipes. */
  transport?(observer: OutputObserver): Transport;
}

/** One command in one Bash, in the foreground or as a job. */
export class BashCommand implements DialectCommand {
  readonly transport: Transport;
  job: PosixScope | undefined;
  readonly #shell: Shell;
  readonly #request: CommandRequest;
  readonly #observer: CommandObserver;
  readonly #hooks: CommandHooks;
  readonly #watch: ExecWatch | undefined;
  /** Its text, if it is a script that runs in the shell itself. */
  readonly #ownScript: string | undefined;
  /** Whether it is a program that enters its own folder, so that the shell need not go and return. */
  readonly #entersFolder: boolean;
  #file: ScriptFile | undefined;
  /** What a long script needs, which is learnt while it is written. */
  #needs: Needs | undefined;
  #status: JobStatus | undefined;
  /** Starts the stop, once there is something to stop. */
  #stop: ((graceMs: number) => Promise<Containment>) | undefined;
  #graceMs: number | undefined;
  #stopping: Promise<Containment> | undefined;
  #isOver = false;

  /**
   * Does no I/O.
   *
   * @param shell - The shell.
   * @param request - The command.
   * @param observer - Hears how it goes.
   * @param hooks - A wrapper's changes.
   */
  constructor(
    shell: Shell,
    request: CommandRequest,
    observer: CommandObserver,
    hooks: CommandHooks,
  ) {
    this.#shell = shell;
    this.#request = request;
    this.#observer = observer;
    this.#hooks = hooks;
    const { command, isolated, background, env = {} } = request;
    const isScript = command.kind === "script";
    this.#ownScript =
      isScript && !(isolated || background || hooks.body) ? command.text : undefined;
    this.#watch = isScript || hooks.body ? undefined : new ExecWatch(observer, shell.file.path);
    this.#entersFolder = this.#watch !== undefined && !("PWD" in env || "OLDPWD" in env);
    const output = this.#watch ?? observer;
    this.transport =
      hooks.transport?.(output) ??
      new PipeTransport(shell.line.interpreter.enclosure, request, output);
  }

  /**
   * Writes a long script's own file, and opens a job's status pipe.
   *
   * @returns A promise, if it needs either.
   */
  prepare(): Awaitable<void> {
    const { command, background } = this.#request;
    const isLong = command.kind === "script" && command.text.length > MAX_INLINE_SCRIPT;
    if (!isLong && !background) return undefined;
    const { interpreter } = this.#shell.line;
    const { memory } = this.#shell;
    return (async () => {
      const study = (part: string): void => {
        if (this.#ownScript) this.#needs = memory.study(part, this.#needs);
      };
      if (isLong) this.#file = await interpreter.writeScript(slices(command.text, study), "bash");
      if (background) this.#status = await JobStatus.open(interpreter.enclosure);
    })();
  }

  /**
   * Runs the command.
   *
   * @param paths - Its streams.
   * @returns How it ended.
   * @throws A `SessionBrokenError` if the shell dies.
   */
  async execute(paths: StreamPaths): Promise<CommandExit> {
    const { env, background } = this.#request;
    const cwd = this.#entersFolder ? undefined : this.#request.cwd;
    let code: number | null;
    try {
      code = await (cwd || env
        ? this.#shell.within(cwd, env, () => this.#run(paths))
        : this.#run(paths));
    } catch (error) {
      this.#isOver = true;
      if (error instanceof CommandStartupError)
        return { status: { code: null }, startupError: error };
      throw error;
    }
    if (this.job && background) {
      this.#observer.detached();
      code = await (this.#status as JobStatus).code;
      this.#isOver = true;
    }
    const containment = this.#stopping && (await this.#stopping);
    if (this.#watch && EXEC_FAILURES.includes(code)) {
      await (this.transport.flush?.() ?? this.transport.finish());
    }
    const complaint = this.#watch?.complaint;
    if (complaint === undefined) return { status: { code }, containment };
    const startupError = new CommandStartupError(
      this.#shell.line.explain(complaint).replace(/^exec: /, ""),
    );
    return { status: { code: null }, containment, startupError };
  }

  /**
   * Asks the command and its processes to end.
   *
   * @param graceMs - How long they have.
   */
  softStop(graceMs: number): void {
    this.#graceMs = graceMs;
    this.#stopping ??= this.#stop?.(graceMs);
  }

  /**
   * Lets a stop that is under way finish without the shell.
   *
   * @param exit - The loss.
   * @returns The loss, and what became of the command's processes.
   */
  async lost(exit: CommandExit): Promise<CommandExit> {
    this.#isOver = true;
    return this.#stopping ? { ...exit, forced: true, containment: await this.#stopping } : exit;
  }

  /**
   * Frees what `prepare` made.
   *
   * @returns A promise, if there is a file to remove.
   */
  release(): Awaitable<void> {
    this.#isOver = true;
    this.#status?.channel.release();
    return this.#file?.remove();
  }

  /**
   * Has the shell run the command, or start it as a job.
   *
   * @param paths - Its streams.
   * @returns Its status, which is null for a job or if it was stopped before it began.
   */
  async #run(paths: StreamPaths): Promise<number | null> {
    if (this.#graceMs !== undefined) return null;
    const shell = this.#shell;
    const { memory, line } = shell;
    const scope = shell.watch();
    const isOver = (): boolean => this.#isOver;
    const needs =
      this.#ownScript === undefined ? undefined : (this.#needs ?? memory.study(this.#ownScript));
    const streams = redirections(paths);
    const code = this.#word(streams, needs);
    if (this.#status) {
      await shell.run(code);
      const job = line.interpreter.enclosure.watchJob(await this.#status.started(), scope);
      this.job = job;
      this.#stop = (graceMs) => escalate(job, graceMs, isOver);
      if (this.#graceMs !== undefined) this.softStop(this.#graceMs);
      return null;
    }
    this.#stop = (graceMs) =>
      escalate(needs ? new Halt(shell, scope, isOver) : scope, graceMs, isOver);
    const report = await (needs?.isThorough ? shell.runThoroughly(code, streams) : shell.run(code));
    this.#isOver = true;
    const tidying = needs && memory.update(report);
    if (tidying) line.interpreter.send(tidying);
    if (needs && this.#stopping) {
      await this.#stopping;
      line.interpreter.send(FORGET_SIGNAL);
    }
    memory.code = report.code || (needs && this.#stopping ? INTERRUPTED : 0);
    return memory.code;
  }

  /**
   * Words the command.
   *
   * @param streams - Its redirections.
   * @param needs - Given for a script that runs in the shell itself.
   * @returns The code for the script file.
   */
  #word(streams: string, needs: Needs | undefined): string {
    const { command, cwd } = this.#request;
    const { memory } = this.#shell;
    const load = this.#file ? `sn_at[4]=$(<${quote(this.#file.path)})||\\builtin exit;` : "";
    let compound = this.#hooks.body?.();
    if (command.kind === "process")
      compound ??= asProcess(command, this.#entersFolder ? cwd : undefined);
    else if (compound === undefined) {
      const script = this.#file ? '"${sn_at[4]}"' : quote(command.text);
      if (needs) {
        const own = load + inShell(script, memory, needs);
        return needs.isThorough ? own : `{ ${own};} ${streams}`;
      }
      compound = inSubshell(script, memory);
    }
    const redirected = `${this.#hooks.wrap?.(compound) ?? compound} ${streams}`;
    return (
      load +
      (this.#status ? asJob(redirected, this.#status.channel.path) : keepingStatus(redirected))
    );
  }
}
