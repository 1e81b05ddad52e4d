import { call } from "../protocol/routines.js";
import { type LoadableState, stateLoader } from "../state/load.js";
import type { ShellState } from "../state/model.js";
import { parseState } from "../state/parse.js";
import { quoteBytes } from "../state/words.js";
import { quote } from "../syntax/quote.js";
import { findHints } from "./hints.js";
import type { Shell } from "./shell.js";

/**
 * Has an idle shell write its state out.
 *
 * @param shell - The shell.
 * @returns The state, with the options that its scripts run under.
 */
export async function readState(shell: Shell): Promise<ShellState> {
  const output = await shell.capture((redirection) => `(${call("sn_write_state")}) ${redirection}`);
  return shell.context.asScriptsSee(parseState(output));
}

/**
 * Gives an idle shell a state. It goes through a pipe, as it may hold secrets, and is run as a script, so
 * that the shell reports its options as for any other.
 *
 * @param shell - The shell.
 * @param state - The parts to load.
 * @returns False if the state's folder cannot be entered. Nothing has then been loaded.
 */
export async function loadState(shell: Shell, state: LoadableState): Promise<boolean> {
  const code = stateLoader(state);
  const pipe = await shell.interpreter.enclosure.openInput();
  try {
    void pipe.write(code).then(() => pipe.close());
    const hints = { ...findHints(code.toString("latin1")), needsOwnErrtrace: true };
    const script = { setup: "", word: quote(`\\builtin . ${quote(pipe.path)}&&((1))`), hints };
    const streams = "</dev/null >/dev/null 2>&1";
    return (await shell.runScript(script, streams, { isGuarded: false })).code === 0;
  } finally {
    pipe.release();
  }
}

/**
 * Gives a new shell the state of a live one, whose folder may have been deleted.
 *
 * @param shell - The new shell.
 * @param state - The parts to load.
 */
export async function copyState(shell: Shell, state: LoadableState): Promise<void> {
  if (await loadState(shell, state)) return;
  const { folder, ...rest } = state;
  const path = quoteBytes((folder as ShellState["folder"]).path);
  await shell.requests.ask(`sn_home=(${path});${call("sn_enter_lost_folder")}`);
  await loadState(shell, rest);
}
