import { call } from "../protocol/routines.js";
import { startChild } from "../runner/released-child.js";
import type { ScriptContext } from "../session/script-context.js";
import type { BashSession } from "../session/session.js";
import type { Shell } from "../session/shell.js";
import { restoringSettings } from "./settings.js";
import { Standby } from "./standby.js";

/** Prints the `exit` function, which may be the session's, or one that the script has put in its place. */
const PRINT_EXIT = "! \\builtin declare -f exit||((1))";

/** Ends a shell that could open no command's streams again, so that the standby takes over. */
const CHECK_LIMITS = "\\builtin : 15</dev/null||\\builtin exit";

/** What lets a session go back to the moment before one command. */
export class Guard {
  readonly #session: BashSession;
  readonly #shell: Shell;
  readonly #standby = new Standby();
  readonly #context: ScriptContext;
  /** The code that brings back the options and traps from before the command. */
  #restore = "";

  /**
   * Notes what the last script handed on.
   *
   * @param session - The session.
   * @param shell - Its idle shell.
   */
  constructor(session: BashSession, shell: Shell) {
    this.#session = session;
    this.#shell = shell;
    this.#context = shell.context.clone();
  }

  /**
   * Starts the standby, and takes the session's EXIT trap off, as the command must not run it.
   *
   * @param interceptsExit - Whether the command is a script in the shell itself.
   * @throws A `CommandStartupError` if the shell could not fork.
   */
  async arm(interceptsExit: boolean): Promise<void> {
    const shell = this.#shell;
    const fork = await this.#standby.open(shell);
    const code = (redirection: string): string =>
      `${fork};${call("sn_print_settings")} ${redirection}`;
    const [, settings] = await startChild(shell, (pid) => shell.capture(code, { pid }));
    this.#restore = restoringSettings(settings);
    const intercept = interceptsExit ? `;${call("sn_intercept_exit")}` : "";
    shell.interpreter.send(`\\builtin trap - EXIT${intercept}\n`);
  }

  /**
   * Gives a shell that has outlived the command its options and traps back.
   *
   * @throws A `SessionBrokenError` if it dies, or is no longer fit to run commands.
   */
  async disarm(): Promise<void> {
    const shell = this.#shell;
    const exit = await shell.requests.ask(`${this.#restore};${CHECK_LIMITS};${PRINT_EXIT}`);
    if (exit.includes("sn_note_exit")) shell.interpreter.send("\\builtin unset -f exit\n");
    shell.context = this.#context.followedBy(shell.context);
  }

  /**
   * Starts a new shell with the state from before the command.
   *
   * @returns The shell.
   */
  async startSuccessor(): Promise<Shell> {
    const state = this.#context.asScriptsSee(await this.#standby.wake());
    const shell = await this.#session.startShell({ ...state, traps: [] });
    await shell.requests.ask(this.#restore);
    shell.context = this.#context.followedBy(shell.context);
    return shell;
  }

  /** Lets the standby end. */
  async release(): Promise<void> {
    await this.#standby.release();
  }
}
