import { CommandOutput } from "../../capture/command-output.js";
import type { CommandObserver, CommandRequest, DriverCommand } from "../../contract/command.js";
import type { Clock, SessionCall } from "../../contract/runtime.js";
import { createMask, type Mask } from "../../diagnostics/mask.js";
import type { SecretLists } from "../../diagnostics/redactor.js";
import { CaptureError } from "../../errors/families.js";
import { phrase, verbatim } from "../../errors/phrase.js";
import { CommandInput } from "../../input/command-input.js";
import type { HostTerminal } from "../../input/host-terminal.js";
import { Matcher } from "../../input/matcher.js";
import type { Command } from "../../models/commands.js";
import { InputPlan } from "../../models/input-plan.js";
import type { Reason } from "../../models/reason.js";
import type { StreamName, TerminalSize } from "../../models/reports.js";
import type { Settings } from "../../models/settings.js";
import { admit, type SubmissionMode, toRequest } from "./admission.js";
import { Authenticator } from "./authenticator.js";
import type { CommandHost } from "./host.js";
import { inheritTerminal } from "./inherit.js";

/** A command as its session accepted it. */
export interface Submission {
  readonly id: string;
  /** The session method through which it came. */
  readonly mode: SubmissionMode;
  readonly command: Command;
  readonly settings: Settings;
}

/** Hears of the events in a command's input and output that bear on its life. */
export interface IoListener {
  /** Output has come. */
  heard(): void;
  /** A background job has left the shell free. */
  detached(): void;
  /** Input has failed, which counts even if the command is already ending. */
  fail(reason: Reason): void;
  /** Capture has failed. `fatal` says whether the command is to fail for it. */
  outputFailed(error: Error, fatal: boolean): void;
}

/** Connects one command's input, output and passwords to its driver. It decides nothing of its life. */
export class CommandIo implements CommandObserver {
  readonly clock: Clock;
  readonly settings: Settings;
  readonly request: CommandRequest;
  /** The session's secrets, and the passwords and secret input of this command. */
  readonly secrets: SecretLists;
  readonly mask: Mask;
  readonly capture: CommandOutput;
  readonly input: CommandInput | undefined;
  readonly authenticator: Authenticator | undefined;
  /** Present under `terminal: "inherit"`. */
  readonly hostTerminal: HostTerminal | undefined;
  readonly #host: CommandHost;
  readonly #listener: IoListener;
  readonly #secrets: string[] = [];
  #driverCommand: DriverCommand | undefined;

  /**
   * Builds only the parts that the command needs.
   *
   * @param host - The session.
   * @param submission - The command.
   * @param listener - Its state machine, which also holds its claim on the shell.
   * @throws {ShellError} When the request is refused.
   */
  constructor(host: CommandHost, submission: Submission, listener: IoListener) {
    const { id, mode, command } = submission;
    let { settings } = submission;
    this.secrets = [...host.secrets(), this.#secrets];
    this.mask = createMask(...this.secrets);
    if (settings.terminal === "inherit")
      [settings, this.hostTerminal] = inheritTerminal(
        host,
        settings,
        mode === "background",
        this.secrets,
      );
    const { privilege, stdin } = settings;
    this.#host = host;
    this.#listener = listener;
    this.clock = host.clock;
    this.settings = settings;
    if (privilege && privilege.requirement !== "inherited") {
      const owner = { scope: listener, hide: (secret: Uint8Array): void => this.hide(secret) };
      this.authenticator = new Authenticator(privilege, host.config.sudoPassword, owner);
    }
    const elevation = this.authenticator?.elevation;
    this.request = toRequest(host.backend, id, command, settings, mode, elevation);
    if (this.hostTerminal) this.request = { ...this.request, hostTerminal: true };
    admit(host.backend, this.request, settings);
    this.capture = new CommandOutput(this, mode !== "run");
    this.capture.display = this.hostTerminal;
    if (mode !== "run" || stdin instanceof InputPlan)
      this.capture.matcher = new Matcher(
        this.clock,
        settings.capture.redact ? this.mask : undefined,
      );
    if (this.request.stdin) this.input = new CommandInput(this, this.capture.matcher);
  }

  /** The driver's side of the command, from `connect` until `disconnect`. */
  get driverCommand(): DriverCommand | undefined {
    return this.#driverCommand;
  }

  /**
   * Has the driver make its side of the command.
   *
   * @returns That side.
   */
  connect(): DriverCommand {
    this.hostTerminal?.take((size) => this.resize(size));
    // A password provider may need the keyboard first, and what is typed to it is not the command's.
    if (!this.authenticator) this.hostTerminal?.makeRaw();
    this.#driverCommand = this.#host.driver.createCommand(this.request, this);
    return this.#driverCommand;
  }

  /** Forgets the driver's side, so that a stale handle cannot reach a later command. */
  disconnect(): void {
    this.#driverCommand = undefined;
    this.hostTerminal?.giveBack();
  }

  /**
   * Resizes the command's terminal. Before the command starts, this sets its first size.
   *
   * @param size - The sides that change.
   */
  resize(size: Partial<TerminalSize>): void {
    const terminal = Object.assign(this.request.terminal as TerminalSize, size);
    this.capture.live?.screen?.resized();
    this.#driverCommand?.resize?.({ ...terminal });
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
    this.#listener.heard();
  }

  /**
   * Takes output that came after the command's end.
   *
   * @param stream - Its stream.
   * @param data - Borrowed bytes.
   */
  lateOutput(stream: StreamName, data: Uint8Array): void {
    const { discard, tailBytes, redact } = this.settings.capture;
    const source = {
      commandId: this.request.id,
      stream,
      tailBytes: discard ? 0 : tailBytes,
      mask: this.mask,
      redact,
    };
    this.#host.late.write(source, data);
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
    const why = cause ? phrase`: ${cause}` : "";
    const message = phrase`${verbatim(stream)} could not be read${why}`;
    this.outputFailed(new CaptureError(message, { cause }), true);
  }

  /** Takes the driver's word that elevation was granted. */
  authenticated(): void {
    (this.authenticator as Authenticator).granted();
    this.hostTerminal?.makeRaw();
  }

  /** Takes the driver's word that a background job has left the shell free. */
  detached(): void {
    this.#listener.detached();
  }

  /**
   * Holds the command's output back, or lets it flow.
   *
   * @param paused - Which.
   */
  setPaused(paused: boolean): void {
    this.#driverCommand?.setPaused(paused);
  }

  /**
   * Takes a failure of capture.
   *
   * @param error - The failure.
   * @param fatal - Whether the command is to fail for it.
   */
  outputFailed(error: Error, fatal: boolean): void {
    this.#listener.outputFailed(error, fatal);
  }

  /**
   * Takes a failure of input.
   *
   * @param reason - The failure.
   */
  inputFailed(reason: Reason): void {
    this.#listener.fail(reason);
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
    this.#host.runtime.record?.(call);
  }
}
