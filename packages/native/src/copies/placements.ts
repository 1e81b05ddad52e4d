import type {
  CommandExit,
  CommandRequest,
  Containment,
  DriverCommand,
} from "@shell-next/core/driver";
import type { Shell, Shells } from "./shells.js";

/** Where one command runs, and what its end means for that shell. */
export interface Placement {
  readonly shell: Shell;
  /** What that shell is asked to run. */
  readonly request: CommandRequest;
  /** Whether the shell is the command's alone from the start, so that the session is free at once. */
  readonly isCopy?: boolean;
  /** Turns what the shell reported into what the session reports. */
  settle?(exit: CommandExit, command: DriverCommand): Promise<CommandExit>;
  /** Kills the command and spares the session. */
  kill?(): Promise<Containment>;
  /** Frees the session while the command goes on. */
  detach?(): Promise<unknown>;
  release?(): Promise<unknown>;
}

/** Finds or starts the shell for a command. `signal` aborts when the command is given up. */
export type Place = (
  shells: Shells,
  request: CommandRequest,
  signal: AbortSignal,
) => Promise<Placement>;

/**
 * Kills a shell and the processes of its latest command.
 *
 * @param shell - The shell.
 * @returns What a check then found.
 */
async function endShell(shell: Shell): Promise<Containment> {
  const containment = await shell.conversation.killCommand();
  await shell.interpreter.child.kill();
  return containment;
}

/**
 * Settles a command whose shell is no longer the session's. The end of that shell is only an exit.
 *
 * @param shells - The session's shells.
 * @param shell - The command's.
 * @param exit - What it reported.
 * @returns What the session reports.
 */
async function settleApart(shells: Shells, shell: Shell, exit: CommandExit): Promise<CommandExit> {
  if (!exit.sessionLost) {
    await shell.interpreter.child.kill();
    return { stopLeftovers: () => endShell(shell), ...exit, stateKept: false };
  }
  const containment = await endShell(shell);
  return {
    status: exit.status,
    stateKept: false,
    containment,
    sessionLost: shells.isClosing ? exit.sessionLost : undefined,
  };
}

/**
 * Runs a command in the session's own shell, once that has started.
 *
 * @param shells - The session's shells.
 * @param request - The command.
 * @returns The placement.
 */
export async function inSession(shells: Shells, request: CommandRequest): Promise<Placement> {
  return { shell: await shells.current, request };
}

/**
 * Runs a command in the session's own shell, and keeps the state from before it. A new shell takes
 * over with that state if the command ends this one, or is detached.
 *
 * @param shells - The session's shells.
 * @param request - The command.
 * @returns The placement.
 */
export async function guarded(shells: Shells, request: CommandRequest): Promise<Placement> {
  const shell = await shells.current;
  const before = await shell.conversation.checkpoint();
  let isOver = false;
  let isShellKilled = false;
  return {
    shell,
    request,
    kill() {
      isShellKilled = request.command.kind === "script";
      return shell.conversation.killCommand();
    },
    detach: async () => isOver || shells.replace(before),
    async settle(exit) {
      isOver = true;
      if (shells.current !== shell) return settleApart(shells, shell, exit);
      // A script may have ended by itself just as its shell was being killed.
      if (!exit.sessionLost && !isShellKilled) return exit;
      void shells.replace(before);
      return { ...(await settleApart(shells, shell, exit)), forced: exit.forced };
    },
  };
}

/**
 * Runs a command in a shell of its own, which starts from the session's state.
 *
 * @param shells - The session's shells.
 * @param request - The command.
 * @param signal - Gives up the start.
 * @returns The placement.
 */
export async function inCopy(
  shells: Shells,
  request: CommandRequest,
  signal: AbortSignal,
): Promise<Placement> {
  const state = await (await shells.current).conversation.checkpoint();
  const shell = await shells.start(await shells.override(state, request), signal);
  return {
    shell,
    request: { ...request, cwd: undefined, env: undefined, background: false, isolated: true },
    isCopy: true,
    kill: () => endShell(shell),
    settle: (exit) => settleApart(shells, shell, exit),
    release: () =>
      shells.dialect.killsLeftovers ? endShell(shell) : shell.interpreter.child.kill(),
  };
}

/**
 * Runs a background program under the shell that is kept for those. As a child of the session's own
 * shell, it would lose its exit code when a guarded command ended that.
 *
 * @param shells - The session's shells.
 * @param request - The command.
 * @param signal - Gives up the start.
 * @returns The placement.
 */
export async function asJob(
  shells: Shells,
  request: CommandRequest,
  signal: AbortSignal,
): Promise<Placement> {
  const { driver } = await shells.current;
  const state = { cwd: await driver.getCwd(), env: await driver.getEnvironment() };
  const { cwd, env } = await shells.override(state, request);
  const shell = await shells.jobShell(signal);
  const removals = Object.keys(await shell.driver.getEnvironment()).map((name) => [
    name,
    undefined,
  ]);
  return {
    shell,
    request: { ...request, cwd, env: { ...Object.fromEntries(removals), ...env } },
    async settle(exit, command) {
      if (!exit.sessionLost || shells.isClosing) return exit;
      // Nothing is left that could wait for the program, so it is ended as if by force.
      return { status: exit.status, containment: await command.forceStop() };
    },
  };
}

/**
 * Decides where a command runs.
 *
 * @param shells - The session's shells.
 * @param request - The command.
 * @returns The way to place it.
 */
export function choosePlace(shells: Shells, request: CommandRequest): Place {
  const isScript = request.command.kind === "script";
  if (request.background) return !isScript && shells.dialect.runsJobs ? asJob : inCopy;
  // A terminal would stay with the process that took it, so the session's own never takes one.
  if (isScript && (request.isolated || request.terminal)) return inCopy;
  return request.guarded ? guarded : inSession;
}
