import { DESCRIBE, type Description } from "../../diagnostics/inspect.js";
import {
  AbortError,
  ConfigurationError,
  InputError,
  InteractionError,
  WaitTimeoutError,
} from "../../errors/families.js";
import { phrase, verbatim } from "../../errors/phrase.js";
import type { Matcher } from "../../input/matcher.js";
import { chooseStreams } from "../../input/streams.js";
import type { CommandResult } from "../../models/command-result.js";
import type {
  CommandHandle,
  CommandSnapshot,
  ExpectMatch,
  InputReceipt,
} from "../../models/handle.js";
import {
  checkData,
  checkExpectPattern,
  type ExpectPattern,
  type InputData,
} from "../../models/input-plan.js";
import {
  checkExpectOptions,
  checkSendOptions,
  checkTerminalSize,
  checkWaitOptions,
} from "../../models/option-checks.js";
import type { ExpectOptions, SendOptions, WaitOptions } from "../../models/options.js";
import { stopped } from "../../models/reason.js";
import type { SignalName, TerminalSize } from "../../models/reports.js";
import { type Interruption, waitIn } from "../../time/wait.js";
import { requireCapability } from "./admission.js";
import { detach, sendSignal, stopLeftovers } from "./control.js";
import type { Execution } from "./execution.js";
import { OutputHandle } from "./output-handle.js";
import { NO_INPUT } from "./result.js";

/** The caller's view of one command. `CommandHandle` documents its behaviour. */
export class Handle extends OutputHandle implements CommandHandle {
  readonly commandId: string;
  readonly #execution: Execution;
  readonly #waiters = new Map<(value: undefined) => void, undefined>();
  #sweeping: Promise<void> | undefined;
  #detaching: Promise<void> | undefined;

  /**
   * Is made as the caller is about to receive it.
   *
   * @param execution - A command that was not submitted through `run`.
   */
  constructor(execution: Execution) {
    super(execution);
    this.commandId = execution.id;
    this.#execution = execution;
    void execution.finished.opened.then(() => {
      for (const settle of this.#waiters.keys()) settle(undefined);
    });
  }

  /**
   * Waits for the result.
   *
   * @param options - Limits on this wait alone.
   * @returns The result.
   * @throws {ShellError} When a limit is reached, the command was refused or aborted, or `check` fails.
   */
  async wait(options: WaitOptions = {}): Promise<CommandResult> {
    const { waitTimeout, signal } = checkWaitOptions(options, "options");
    const { clock } = this.#execution.io;
    this.#record("wait");
    let miss: Interruption | undefined = signal?.aborted ? "aborted" : undefined;
    if (!miss && !this.#execution.result)
      miss = await waitIn(this.#waiters, clock, waitTimeout, signal, undefined);
    if (miss === "timeout")
      throw new WaitTimeoutError(
        phrase`Command ${verbatim(this.commandId)} is still running after a wait of ${waitTimeout} ms`,
      );
    if (miss === "aborted")
      throw new AbortError(phrase`The wait was aborted`, { cause: signal?.reason });
    return this.#execution.deliver();
  }

  /**
   * Stops the command, if it still runs.
   *
   * @returns Its result.
   */
  async stop(): Promise<CommandResult> {
    this.#record("stop");
    this.#execution.terminate(stopped("was stopped"));
    await this.#execution.finished.opened;
    this.#sweeping ??= stopLeftovers(this.#execution);
    await this.#sweeping;
    return this.#execution.result as CommandResult;
  }

  /**
   * Turns the command into a background job. Calls share one attempt, unless it is declined.
   *
   * @returns When the session is free.
   * @throws {ShellError} When the command cannot be detached.
   */
  detach(): Promise<void> {
    this.#detaching ??= detach(this.#execution).catch((error) => {
      this.#detaching = undefined;
      throw error;
    });
    return this.#detaching;
  }

  /**
   * Signals the command's programs.
   *
   * @param name - The signal.
   * @returns Whether the command was running.
   * @throws {ShellError} When the name is not valid, or the backend has no signals.
   */
  signal(name: SignalName): boolean {
    return sendSignal(this.#execution, name);
  }

  /**
   * Sends input.
   *
   * @param data - Text or bytes.
   * @param options - Whether it is secret.
   * @returns How much the transport took.
   * @throws {InputError} When stdin is not manual, or no longer open.
   */
  send(data: InputData, options: SendOptions = {}): Promise<InputReceipt> {
    return this.#send(data, "", options);
  }

  /**
   * Sends input and a line feed, as one write.
   *
   * @param data - Text or bytes.
   * @param options - Whether it is secret.
   * @returns How much the transport took.
   * @throws {InputError} When stdin is not manual, or no longer open.
   */
  sendline(data: InputData = "", options: SendOptions = {}): Promise<InputReceipt> {
    return this.#send(data, "\n", options);
  }

  /**
   * Sends EOF.
   *
   * @returns When it has been sent, or never will be.
   * @throws {InputError} When a plan or a stream is still feeding stdin.
   */
  async closeStdin(): Promise<void> {
    const { input } = this.#execution.io;
    if (input?.mode === "manual") await input.close();
    else if (input && !input.writer.halted && !input.writer.closed) {
      throw new InputError(
        phrase`Stdin belongs to the command's input ${verbatim(input.mode)}, which closes it`,
      );
    }
  }

  /**
   * Waits for output.
   *
   * @param pattern - What to look for.
   * @param options - Where, and for how long.
   * @returns The match.
   * @throws {InteractionError} When the timeout passes, or the command ends first.
   */
  async expect(pattern: ExpectPattern, options: ExpectOptions = {}): Promise<ExpectMatch> {
    const { request, capture, mask } = this.#execution.io;
    const [wanted, limits] = [
      checkExpectPattern(pattern, "The pattern"),
      checkExpectOptions(options, "options"),
    ];
    const streams = chooseStreams(limits.stream, request.streams);
    const matcher = capture.matcher as Matcher;
    requireCapability(this.#execution.host.backend, "promptMatching", "expect");
    this.#execution.io.record({ type: "expect", commandId: this.commandId, pattern: wanted });
    const outcome = await matcher.expect(wanted, streams, limits);
    if (typeof outcome === "object") return outcome;
    if (outcome === "aborted")
      throw new AbortError(phrase`The wait for output was aborted`, {
        cause: limits.signal?.reason,
      });
    if (outcome === "timeout")
      throw new InteractionError(matcher.describe(wanted, streams, limits.timeout, mask));
    await this.#execution.finished.opened;
    const result = this.#execution.result as CommandResult;
    const message = matcher.describe(wanted, streams, undefined, mask);
    throw (
      this.#execution.rejection ?? new InteractionError(message, { cause: result.error, result })
    );
  }

  /**
   * Resizes the terminal. Before the command starts, this sets its first size.
   *
   * @param size - The new size.
   * @throws {ConfigurationError} When the command has no terminal.
   */
  resize(size: TerminalSize): void {
    const { io } = this.#execution;
    if (!io.request.terminal)
      throw new ConfigurationError(phrase`resize needs a command that was given option terminal`);
    io.resize(checkTerminalSize(size, "size"));
    this.#record("resize");
  }

  /**
   * Reads the command's state from memory.
   *
   * @returns The snapshot.
   */
  snapshot(): CommandSnapshot {
    const { input, capture, mask } = this.#execution.io;
    const summary = Object.freeze(input?.writer.summarize(input.mode) ?? NO_INPUT);
    return Object.freeze({
      commandId: this.commandId,
      state: this.#execution.state,
      input: summary,
      ...capture.report(mask),
    });
  }

  /**
   * Shows the id, the state and how much output has come.
   *
   * @returns The description.
   */
  [DESCRIBE](): Description {
    const { capture } = this.#execution.io;
    return {
      label: "CommandHandle",
      fields: {
        commandId: this.commandId,
        state: this.#execution.state,
        received: capture.received,
      },
    };
  }

  /**
   * Sends manual input.
   *
   * @param data - Text or bytes.
   * @param ending - A line feed, or nothing.
   * @param options - Whether it is secret.
   * @returns How much the transport took.
   * @throws {InputError} When stdin is not manual, or no longer open.
   */
  async #send(data: InputData, ending: "\n" | "", options: SendOptions): Promise<InputReceipt> {
    const { input } = this.#execution.io;
    const [bytes, { secret }] = [checkData(data, "Input"), checkSendOptions(options, "options")];
    if (input?.mode !== "manual")
      throw new InputError(phrase`Sending needs a command that was given stdin: "manual"`);
    if (!input.writer.closed && !input.writer.halted) return input.send(bytes, ending, secret);
    if (this.#execution.state === "finalizing") await this.#execution.finished.opened;
    const why = input.writer.closed ? "stdin was closed" : "the command no longer reads it";
    throw (
      this.#execution.rejection ??
      new InputError(phrase`Input was not sent: ${verbatim(why)}`, {
        result: this.#execution.result,
      })
    );
  }

  /**
   * Shows an operation to the session's runtime.
   *
   * @param type - The operation.
   */
  #record(type: "wait" | "stop" | "resize"): void {
    this.#execution.io.record({ type, commandId: this.commandId });
  }
}
