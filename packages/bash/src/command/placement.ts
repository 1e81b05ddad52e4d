import type { TerminalSize } from "@shell-next/core";
import type { CommandObserver, CommandRequest } from "@shell-next/core/driver";
import { PipeTransport, TerminalTransport } from "@shell-next/native";
import { GuardedRunner } from "../guard/guarded-runner.js";
import { ForegroundRunner } from "../runner/foreground.js";
import { InShellRunner } from "../runner/in-shell.js";
import { JobRunner } from "../runner/job.js";
import type { Runner, RunSite } from "../runner/runner.js";
import type { BashSession } from "../session/session.js";
import { ProgramTask } from "../task/program.js";
import { ScriptTask } from "../task/script.js";
import type { Task } from "../task/task.js";
import { TerminalRunner } from "../terminal/terminal-runner.js";
import { BashCommand } from "./command.js";
import { CommandControl } from "./control.js";

/**
 * Recognizes a command that changes the session's own state.
 *
 * @param request - The command.
 * @param task - What it runs.
 * @returns Whether it is a script that runs in the shell itself.
 */
function runsInShell(request: CommandRequest, task: Task): task is ScriptTask {
  return (
    task instanceof ScriptTask && !(request.isolated || request.background || request.terminal)
  );
}

/**
 * Chooses the runner of a command that has pipes for its streams.
 *
 * @param site - The command.
 * @param task - What it runs.
 * @returns The runner.
 */
function runnerFor(site: RunSite, task: Task): Runner {
  const { background, guarded, detachable } = site.request;
  if (background) return new JobRunner(site, task);
  const isInShell = runsInShell(site.request, task);
  const runner = isInShell ? new InShellRunner(site, task) : new ForegroundRunner(site, task);
  // A shell that waits for a subshell cannot be asked for its state, so `detach` needs the standby too.
  return guarded || detachable ? new GuardedRunner(site, runner, isInShell) : runner;
}

/**
 * Decides, once, what a command runs and where.
 *
 * @param session - The session.
 * @param request - The command.
 * @param observer - Hears how it goes.
 * @param given - What to run in place of the request's own script or program, as sudo does.
 * @returns The command.
 */
export function placeCommand(
  session: BashSession,
  request: CommandRequest,
  observer: CommandObserver,
  given?: Task,
): BashCommand {
  const { shell, enclosure } = session;
  const { command, stdin } = request;
  const task: Task =
    given ??
    (command.kind === "script"
      ? new ScriptTask(shell, command.text)
      : new ProgramTask(shell, command, observer));
  const output = task.output ?? observer;
  const control = new CommandControl(runsInShell(request, task) ? shell : undefined);
  const site = { session, shell, request, observer, control };
  if (request.terminal) {
    const size: TerminalSize = request.terminal;
    const transport = new TerminalTransport(size, stdin, output, enclosure.machine);
    return new BashCommand({
      task,
      control,
      transport,
      runner: new TerminalRunner(site, task, transport),
    });
  }
  const transport = new PipeTransport(enclosure, request, output);
  return new BashCommand({ task, control, transport, runner: runnerFor(site, task) });
}
