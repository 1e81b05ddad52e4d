import type { CommandExit, DriverCommand } from "../../contract/command.js";
import type { Timer } from "../../contract/runtime.js";
import { CaptureError, CommandStartupError, SessionError } from "../../errors/families.js";
import { type ShellError, toError } from "../../errors/shell-error.js";
import type { CommandResult } from "../../models/command-result.js";
import { type Reason, reasonFrom, stopped, timedOut } from "../../models/reason.js";
import type { CommandState } from "../../models/reports.js";
import { onAbort } from "../../time/abort.js";
import { after } from "../../time/deadline.js";
import { Latch } from "../../time/latch.js";
import type { ActiveCommand } from "../active-commands.js";
import type { Claim } from "../lease.js";
import { Failures } from "./failures.js";
import { type Ending, finalize, killed, rejectionOf } from "./finalize.js";
import type { CommandHost } from "./host.js";
import { CommandIo, type IoListener, type Submission } from "./io.js";
import { succeeded } from "./result.js";
import { type Supervision, Supervisor, type SupervisorListener } from "./supervisor.js";
import { trace } from "./tracing.js";

/**
 * The command state machine: queue, prepare, execute, finalize. Every path ends in one result. It
 * alone changes the command's state; its parts report to it through their listener interfaces.
 */
export class Execution implements Claim, ActiveCommand, IoListener, SupervisorListener {
  readonly id: string;
  readonly copiesState: boolean;
  readonly host: CommandHost;
  readonly io: CommandIo;
  /** Opens when the command is running or, for a background job, detached; or when it never will be. */
  readonly started: Latch = new Latch();
  readonly released: Latch = new Latch();
  readonly finished: Latch = new Latch();
  state: CommandState = "queued";
  startedAt: number | null = null;
  isJob: boolean = false;
  result: CommandResult | undefined;
  /** What the call rejects with even without `check`: a refusal, or the caller's own abort. */
  rejection: ShellError | undefined;
  readonly #failures: Failures = new Failures();
  readonly #submittedAt: number;
  #supervisor: Supervisor | undefined;
  /** The deadline for the queue, and then for preparing. */
  #deadline: Timer | undefined;
  #abortListener: Timer | undefined;

  /**
   * Admits the command. Nothing runs until `submit`.
   *
   * @param host - The session.
   * @param submission - The command.
   * @throws {ShellError} When the request is refused.
   */
  constructor(host: CommandHost, submission: Submission) {
    this.id = submission.id;
    this.copiesState = submission.mode === "background";
    this.host = host;
    this.#submittedAt = host.clock.now();
    this.io = new CommandIo(host, submission, this);
  }

  /** Whether the driver is executing the command, asked to stop or not. */
  get isExecuting(): boolean {
    return !!this.#supervisor && !this.#supervisor.exit && !this.released.isOpen;
  }

  /** What the driver said of the command's end, once it has. */
  get exit(): CommandExit | undefined {
    return this.#supervisor?.exit;
  }

  /** Starts the command, or joins the queue. */
  submit(): void {
    const { signal, timeouts } = this.io.settings;
    trace("submit", this.host, this.io);
    this.#abortListener = signal && onAbort(signal, () => this.terminate(stopped("was aborted")));
    if (this.state !== "queued") return;
    if (this.host.lease.holder) this.#limit(timeouts.acquire, "waited for the session");
    this.host.lease.acquire(this);
  }

  /** Prepares the command, now that the shell is its own. */
  start(): void {
    const { host, io } = this;
    this.#deadline?.cancel();
    this.state = "preparing";
    host.active.add(this);
    try {
      const driverCommand = io.connect();
      const preparing = driverCommand.prepare();
      const opening = io.capture.open(host.runtime.captureFiles ?? true);
      if (preparing || opening) {
        this.#limit(io.settings.timeouts.prepare, "was being prepared");
        Promise.all([preparing, opening]).then(
          () => this.#execute(driverCommand),
          (thrown) => this.#failToStart(toError(thrown)),
        );
      } else this.#execute(driverCommand);
    } catch (thrown) {
      this.#failToStart(toError(thrown));
    }
  }

  /** Restarts the deadline on silence. */
  heard(): void {
    if (this.state === "running") this.#supervisor?.heard();
  }

  /** Frees the shell while the command runs on as a job. */
  detached(): void {
    if (this.host.active.foreground !== this) return;
    this.isJob = true;
    if (!this.copiesState) this.io.capture.live?.keepLess(false);
    this.host.active.detach(this);
    this.started.open();
    this.host.lease.release(this);
  }

  /**
   * Ends the command for a failure, which counts even if the command is already ending.
   *
   * @param reason - The failure.
   */
  fail(reason: Reason): void {
    if (!this.terminate(reason)) this.#failures.add(reason);
  }

  /**
   * Takes a failure of capture. It does not replace an earlier reason, or a status that is a failure.
   *
   * @param error - The failure.
   * @param fatal - Whether the command is to fail for it.
   */
  outputFailed(error: Error, fatal: boolean): void {
    const exit = this.#supervisor?.exit;
    if (!fatal || this.#failures.reason || (exit && !succeeded(exit))) this.note(error);
    else this.fail(reasonFrom("output_failure", "lost output", error, CaptureError));
  }

  /**
   * Adds a secondary error to the result.
   *
   * @param error - A failure that does not end the command.
   */
  note(error: Error): void {
    this.#failures.addSecondary(error);
  }

  /**
   * Asks the command to end, unless it is already ending.
   *
   * @param reason - Why.
   * @param maxGraceMs - A bound on its own grace period, if the caller has one.
   * @returns Whether this call is what ended it.
   */
  terminate(reason: Reason, maxGraceMs: number = Infinity): boolean {
    const { host, io, state } = this;
    const supervisor = this.#supervisor;
    const isLive = state === "queued" || state === "preparing" || state === "running";
    io.capture.ending(true);
    if (!isLive || supervisor?.exit) return false;
    this.#failures.add(io.input?.explain(reason) ?? reason);
    this.state = "stopping";
    if (state === "queued") host.lease.release(this);
    io.input?.writer.halt("aborted");
    if (!supervisor) this.#finalize(undefined);
    else if (host.brokenBy || !host.backend.capabilities.softStop) void supervisor.force();
    else void supervisor.stop(Math.min(io.settings.timeouts.softStop, maxGraceMs));
    io.authenticator?.end();
    return true;
  }

  /**
   * Ends the command by force, because its session has broken.
   *
   * @param reason - Why, unless it is already ending.
   */
  kill(reason: Reason): void {
    if (!this.terminate(reason)) void this.#supervisor?.force();
  }

  /**
   * Breaks the session before force kills its shell, so that its jobs learn why they end.
   *
   * @returns Whether the shell is to come back, as it does after a guarded command.
   */
  forcing(): boolean {
    if (!this.isJob && !this.io.request.guarded) this.host.break(killed(this.id));
    return !this.isJob && !this.host.brokenBy;
  }

  /**
   * Gives a finished command's result to its caller.
   *
   * @returns The result.
   * @throws {ShellError} When the command was refused or aborted, or `check` finds it failed.
   */
  deliver(): CommandResult {
    const result = this.result as CommandResult;
    const error = this.rejection ?? (this.io.settings.check && result.error);
    if (error) throw error;
    return result;
  }

  /**
   * Bounds the queue or the preparation.
   *
   * @param limitMs - The deadline.
   * @param doing - What the command was doing.
   */
  #limit(limitMs: number, doing: string): void {
    this.#deadline = after(this.host.clock, limitMs, () =>
      this.terminate(timedOut(`timed out after ${limitMs} ms while it ${doing}`)),
    );
  }

  /**
   * Ends a command that could not be prepared.
   *
   * @param error - The driver's error.
   */
  #failToStart(error: Error): void {
    if (error instanceof SessionError) this.host.break(error);
    this.terminate(reasonFrom("startup_failure", "could not start", error, CommandStartupError));
  }

  /**
   * Runs the command, unless it was ended meanwhile.
   *
   * @param driverCommand - The driver's side of it, prepared.
   */
  #execute(driverCommand: DriverCommand): void {
    if (this.state !== "preparing") return;
    const { host, io } = this;
    this.#deadline?.cancel();
    this.state = "running";
    this.startedAt = host.clock.now();
    this.#supervisor = new Supervisor(io, driverCommand, this);
    void this.#supervisor.run().then((supervision) => this.#finalize(supervision));
    io.input?.writer.start(driverCommand);
    if (!io.request.background) this.started.open();
    trace("start", host, io);
  }

  /**
   * Has the result made, and only then frees the shell.
   *
   * @param supervision - How the command ended, if it reached execution.
   */
  #finalize(supervision: Supervision | undefined): void {
    const { host, io, released, startedAt, isJob } = this;
    const [failures, submittedAt] = [this.#failures, this.#submittedAt];
    const hadShell = isJob || host.active.foreground === this;
    const ending: Ending = {
      host,
      io,
      failures,
      released,
      submittedAt,
      startedAt,
      supervision,
      isJob,
      hadShell,
    };
    this.state = "finalizing";
    this.#deadline?.cancel();
    void finalize(ending).then((result) => {
      this.#abortListener?.cancel();
      this.rejection = rejectionOf(ending, result);
      this.result = result;
      this.state = "finished";
      host.active.delete(this);
      trace("end", host, io, result);
      host.lease.release(this);
      this.started.open();
      this.finished.open();
    });
  }
}
