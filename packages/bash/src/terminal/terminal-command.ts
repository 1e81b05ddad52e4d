import { CapabilityError, type TerminalSize } from "@shell-next/core";
import type { CommandExit, CommandObserver, CommandRequest } from "@shell-next/core/driver";
import type { OutputChannel } from "@shell-next/core/platform";
import { type StreamPaths, TerminalTransport } from "@shell-next/native";
import { BashCommand, type CommandHooks } from "../command/command.js";
import type { Shell } from "../session/shell.js";
import { quote } from "../syntax/quote.js";
import { inForeground, STAND_ASIDE } from "./wording.js";

/**
 * Refuses what a terminal cannot be combined with.
 *
 * @param request - Any command.
 * @throws {CapabilityError} For a background job, or an elevated command that needs its stdin.
 */
export function checkTerminal(request: CommandRequest): void {
  if (!request.terminal) return;
  if (request.background) {
    throw new CapabilityError(
      "A background job cannot have a terminal: a session has one at a time",
    );
  }
  const hasVariables = Object.keys(request.env ?? {}).length > 0;
  if (request.elevation && (request.command.kind === "script" || hasVariables)) {
    throw new CapabilityError(
      "In a terminal, only a ProcessCommand without env can be elevated: run bash -c or env as the program",
    );
  }
}

/**
 * A command in a copy of the shell, with a controlling terminal. The shell leads its OS session, so
 * it gets the terminal by opening it, and loses it to the hangup. Containment is as for any command.
 */
export class TerminalCommand extends BashCommand {
  declare readonly transport: TerminalTransport;
  readonly #shell: Shell;
  /** The device, and the pipe that is written to once the command is in its foreground. */
  readonly #paths: { device: string; ready: string };
  #ready: OutputChannel | undefined;
  /** The code that undoes `STAND_ASIDE`. */
  #restore: string | undefined;

  /**
   * Does no I/O.
   *
   * @param shell - The shell.
   * @param request - The command, which asks for a terminal.
   * @param observer - Hears how it goes.
   * @param hooks - An outer wrapper's changes.
   */
  constructor(
    shell: Shell,
    request: CommandRequest,
    observer: CommandObserver,
    hooks: CommandHooks,
  ) {
    const paths = { device: "", ready: "" };
    super(shell, { ...request, isolated: true }, observer, {
      ...hooks,
      wrap: (compound) => inForeground(compound, paths, request.env ?? {}),
      transport: (output) =>
        new TerminalTransport(
          request.terminal as TerminalSize,
          request.stdin,
          output,
          shell.line.interpreter.enclosure.machine,
        ),
    });
    this.#shell = shell;
    this.#paths = paths;
  }

  /** Opens the pipe that lets keys through, and has the shell ignore the terminal's signals. */
  override async prepare(): Promise<void> {
    const { line } = this.#shell;
    await super.prepare();
    const start = (): void => this.transport.start();
    this.#ready = await line.interpreter.enclosure.openOutput({ data: start, end: start });
    this.#paths.ready = this.#ready.path;
    this.#restore = await line.ask(`builtin eval ${quote(STAND_ASIDE)}`);
  }

  /**
   * Runs the command.
   *
   * @param paths - The device.
   * @returns How it ended.
   */
  override execute(paths: StreamPaths): Promise<CommandExit> {
    this.#paths.device = paths.stdout;
    return super.execute(paths);
  }

  /** Gives the shell its traps and options back, now that the terminal is hung up. */
  override async release(): Promise<void> {
    await super.release();
    await this.#ready?.release();
    if (this.#restore === undefined) return;
    // This fails only if the shell is gone, which is reported already.
    await Promise.allSettled([this.#shell.line.ask(`builtin eval ${quote(this.#restore)}`)]);
  }
}
