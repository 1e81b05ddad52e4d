import { CommandOutput } from "../capture/command-output.js";
import { LiveOutput } from "../capture/live-output.js";
import type { CommandObserver, CommandRequest } from "../contract/command.js";
import type { Clock, SessionCall } from "../contract/runtime.js";
import { createMask, type Mask } from "../diagnostics/mask.js";
import { CaptureError } from "../errors/families.js";
import { type Reason, reasonFrom } from "../errors/reason.js";
import { CommandInput } from "../input/command-input.js";
import { Matcher } from "../input/matcher.js";
import type { CommandResult } from "../models/command-result.js";
import type { Command } from "../models/commands.js";
import { InputPlan } from "../models/input-plan.js";
import type { StreamName } from "../models/reports.js";
import type { Settings } from "../models/settings.js";
import { admit, toRequest } from "./admission.js";
import { Authenticator } from "./authenticator.js";
import { Ledger, succeeded } from "./ledger.js";
import { Lifecycle } from "./lifecycle.js";
import type { SessionCore } from "./session-core.js";

/** The session method through which a command came. */
export type SubmissionMode = "run" | "command" | "submit" | "background";

/** One command's parts, and the wiring between them and its driver. */
export class Execution implements CommandObserver {
  readonly session: SessionCore;
  readonly clock: Clock;
  readonly settings: Settings;
  readonly request: CommandRequest;
  /** Hides the session's secrets, and the passwords and secret input of this command. */
  readonly mask: Mask;
  readonly ledger: Ledger;
  readonly lifecycle: Lifecycle;
  readonly capture: CommandOutput;
  readonly input: CommandInput | undefined;
  readonly authenticator: Authenticator | undefined;
  readonly #secrets: string[];

  /**
   * Builds only the parts that the command needs. Nothing runs until `lifecycle.submit`.
   *
   * @param session - The session.
   * @param mode - How the command came.
   * @param command - The command.
   * @param settings - Its merged settings.
   * @throws {ShellError} When the request is refused.
   */
  constructor(session: SessionCore, mode: SubmissionMode, command: Command, settings: Settings) {
    const { privilege, stdin } = settings;
    // V8 caches what a template makes of a number, and those survivors would grow the young heap.
    const id = `${session.id}-${(session.submitted + 1).toFixed()}`;
    this.session = session;
    this.clock = session.clock;
    this.settings = settings;
    this.#secrets = session.secrets();
    this.mask = createMask(this.#secrets);
    this.ledger = new Ledger(this);
    this.lifecycle = new Lifecycle(this, id);
    if (privilege && privilege.requirement !== "inherited") {
      const owner = {
        scope: this.lifecycle,
        hide: (secret: Uint8Array): void => this.hide(secret),
      };
      this.authenticator = new Authenticator(privilege, session.config.sudoPassword, owner);
    }
    this.request = toRequest(
      id,
      command,
      settings,
      mode === "background",
      this.authenticator?.elevation,
    );
    admit(session.backend, this.request, settings);
    this.capture = new CommandOutput(this);
    if (mode !== "run")
      this.capture.live = new LiveOutput(id, this.clock, settings.capture.subscriberBytes);
    if (mode !== "run" || stdin instanceof InputPlan)
      this.capture.matcher = new Matcher(this.clock);
    if (this.request.stdin) this.input = new CommandInput(this, this.capture.matcher);
  }

  /**
   * Gives a finished command's result to its caller.
   *
   * @returns The result.
   * @throws {ShellError} When the command was refused or aborted, or `check` finds it failed.
   */
  deliver(): CommandResult {
    const result = this.lifecycle.result as CommandResult;
    const error = this.lifecycle.rejection ?? (this.settings.check && result.error);
    if (error) throw error;
    return result;
  }

  /**
   * Takes output from the driver.
   *
   * @param stream - Its stream.
   * @param data - Borrowed bytes.
   * @param logicalStream - The shell's label.
   */
  output(stream: StreamName, data: Uint8Array, logicalStream?: string): void {
    this.capture.write(stream, data, logicalStream);
    if (this.lifecycle.state === "running") this.lifecycle.supervisor?.heard();
  }

  /**
   * Takes the end of a stream from the driver.
   *
   * @param stream - The stream.
   * @param end - Why it ended.
   * @param cause - The error, when reading failed.
   */
  ended(stream: StreamName, end: "eof" | "truncated" | "failed", cause?: Error): void {
    if (!this.capture.end(stream, end) || end !== "failed") return;
    this.outputFailed(
      new CaptureError(`${stream} could not be read${cause ? `: ${cause.message}` : ""}`, {
        cause,
      }),
      true,
    );
  }

  /** Takes the driver's word that elevation was granted. */
  authenticated(): void {
    (this.authenticator as Authenticator).authenticated = true;
  }

  /** Takes the driver's word that a background job has left the shell free. */
  detached(): void {
    this.lifecycle.detach();
  }

  /** Drops output that came after the command's end. */
  lateOutput(): void {}

  /**
   * Holds the command's output back, or lets it flow.
   *
   * @param paused - Which.
   */
  setPaused(paused: boolean): void {
    this.lifecycle.transport?.setPaused(paused);
  }

  /**
   * Takes a failure of capture. It does not replace an earlier reason, or a status that is a failure.
   *
   * @param error - The failure.
   * @param fatal - Whether the command is to fail for it.
   */
  outputFailed(error: Error, fatal: boolean): void {
    const { exit } = this.lifecycle;
    if (!fatal || this.ledger.reason || (exit && !succeeded(exit)))
      this.ledger.secondaryErrors.push(error);
    else this.lifecycle.fail(reasonFrom("output_failure", "lost output", error, CaptureError));
  }

  /**
   * Takes a failure of input.
   *
   * @param reason - The failure.
   */
  inputFailed(reason: Reason): void {
    this.lifecycle.fail(reason);
  }

  /**
   * Adds a value to those that `mask` hides.
   *
   * @param secret - The value, as it was sent.
   */
  hide(secret: Uint8Array): void {
    this.#secrets.push(Buffer.from(secret).toString().trimEnd());
  }

  /**
   * Shows an operation to the session's runtime.
   *
   * @param call - The operation.
   */
  record(call: SessionCall): void {
    this.session.runtime.record?.(call);
  }
}
