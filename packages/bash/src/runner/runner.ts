import type { CommandExit, CommandObserver, CommandRequest } from "@shell-next/core/driver";
import type { DialectCommand, StreamPaths } from "@shell-next/native";
import type { CommandControl } from "../command/control.js";
import type { BashSession } from "../session/session.js";
import type { Shell } from "../session/shell.js";

/** What every runner works with. */
export interface RunSite {
  readonly session: BashSession;
  /** The shell that held the session's state when the command's turn came. */
  readonly shell: Shell;
  readonly request: CommandRequest;
  readonly observer: CommandObserver;
  readonly control: CommandControl;
}

/** Runs one command in one kind of place. */
export interface Runner extends Pick<DialectCommand, "job" | "killAlone" | "detach" | "release"> {
  /**
   * Runs it, unless it has been stopped already.
   *
   * @throws A `CommandStartupError` if it could not begin, or a `SessionBrokenError` if its shell dies.
   */
  run(paths: StreamPaths): Promise<CommandExit>;
}
