import { SessionScript, SessionStartupError, SessionStateError } from "@shell-next/core";
import type { CommandExit, Driver } from "@shell-next/core/driver";
import { phrase } from "@shell-next/core/internal";
import type { StoredState } from "./check.js";
import { type LoadableState, stateLoader } from "./load.js";
import { parseState } from "./parse.js";
import { WRITE_STATE } from "./write.js";

/** What one of the session's own scripts did. */
interface ScriptOutcome extends CommandExit {
  readonly stdout: Buffer;
  readonly stderr: string;
}

/**
 * Runs one of the session's own scripts as a user's would be run, so that it sees the same options
 * and the session learns of its changes in the same way. Its input and output go through pipes.
 *
 * @param driver - An idle shell.
 * @param text - The script, which holds no secret.
 * @param input - Its input. Given one, it runs in the shell itself, and otherwise in a copy.
 * @returns What it did.
 * @throws Why the shell was lost, or a `SessionStateError` if the script could not start.
 */
export async function runOwnScript(
  driver: Driver,
  text: string,
  input?: Buffer,
): Promise<ScriptOutcome> {
  const chunks: Record<string, Buffer[]> = { stdout: [], stderr: [] };
  const ignore = (): void => {};
  const command = driver.createCommand(
    {
      id: "state",
      command: new SessionScript(text),
      streams: ["stdout", "stderr"],
      stdin: input !== undefined,
      isolated: input === undefined,
      cwd: undefined,
      env: undefined,
      guarded: false,
      detachable: false,
      background: false,
      mergeStderr: false,
      terminal: undefined,
      elevation: undefined,
    },
    {
      output: (stream, data) => void chunks[stream]?.push(Buffer.from(data)),
      ended: ignore,
      authenticated: ignore,
      detached: ignore,
      lateOutput: ignore,
    },
  );
  let exit: CommandExit;
  try {
    await command.prepare();
    [exit] = await Promise.all([command.execute(), input && command.write(input, true)]);
  } finally {
    await command.release();
  }
  if (exit.sessionLost) throw exit.sessionLost;
  if (exit.startupError)
    throw new SessionStateError(phrase`The state could not be copied: ${exit.startupError}`);
  const [stdout, stderr] = Object.values(chunks).map((parts) => Buffer.concat(parts));
  return { ...exit, stdout: stdout as Buffer, stderr: String(stderr) };
}

/**
 * Reads a shell's state for a checkpoint, and changes none of it.
 *
 * @param driver - An idle shell.
 * @returns The state.
 * @throws A `SessionStateError` if the shell could not write it.
 */
export async function saveState(driver: Driver): Promise<StoredState> {
  const { limits, traps, ...state } = parseState((await runOwnScript(driver, WRITE_STATE)).stdout);
  return state;
}

/**
 * Gives a new shell a state.
 *
 * @param driver - An idle shell.
 * @param state - The parts to replace.
 * @throws A `SessionStartupError` if the state's folder cannot be entered.
 */
export async function loadState(driver: Driver, state: LoadableState): Promise<void> {
  const code = stateLoader(state);
  // The code is ASCII, so it has as many characters as bytes in any locale.
  const read = `\\builtin read -r -N ${code.length} 'sn_state[0]'`;
  const text = `${read} && \\builtin eval "\\builtin unset -v sn_state;$sn_state"`;
  const { status, stderr } = await runOwnScript(driver, text, code);
  if (status.code === 0) return;
  const reason = stderr.slice(stderr.indexOf("cd: ")).trim();
  throw new SessionStartupError(
    phrase`The checkpoint's folder cannot be entered, so give \`cwd\` (${reason})`,
  );
}
