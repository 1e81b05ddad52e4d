import { type Environment, SessionStartupError } from "@shell-next/core";
import type { Driver } from "@shell-next/core/driver";
import { phrase } from "@shell-next/core/internal";
import { BASH_VARIABLES } from "../state/model.js";
import { parseState } from "../state/parse.js";
import { toBytes } from "../state/words.js";
import { WRITE_FINAL_STATE } from "../state/write.js";
import { quote } from "../syntax/quote.js";
import readFiles from "./profile.bash?raw";
import type { Shell } from "./shell.js";
import { loadState } from "./state-transfer.js";

/** The variables for prompts, history and the screen. Scripts take `PS1` to mean that a person is there. */
const INTERACTIVE_ONLY =
  /^(PS[012]|PROMPT_COMMAND|HIST(FILE|FILESIZE|SIZE)|COLUMNS|LINES|MAILCHECK|TMOUT|OLDPWD)$/;

/**
 * Gives a new shell the variables, functions, aliases, `shopt` options and umask that the user's
 * login and interactive files set up. They run in another Bash, with no input and their output discarded.
 *
 * @param shell - The shell.
 * @param env - The session's `env`, which wins over the files, but for the `PATH` that they build on.
 * @param driver - Sets those variables again.
 * @throws A `SessionStartupError` if that Bash was killed or replaced.
 */
export async function loadProfile(
  shell: Shell,
  env: Environment,
  driver: Pick<Driver, "setEnv">,
): Promise<void> {
  // An interactive Bash may shorten its history file, so it is not told of the user's own.
  const bash = `HISTFILE=/dev/null "$sn_bash" --noprofile --norc +m +H -i -c ${quote(readFiles)}`;
  const command = `${bash} bash ${quote(WRITE_FINAL_STATE)} "$SHLVL" 197>&1 </dev/null >/dev/null 2>&1`;
  const output = await shell.capture((redirection) => `(${command}) ${redirection}`);
  if (output.length === 0) {
    throw new SessionStartupError(
      phrase`The profile could not be read: a login file or .bashrc killed or replaced its shell`,
    );
  }
  const { variables, functions, aliases, shopts, umask } = parseState(output);
  const kept = variables.filter(({ name }) => !INTERACTIVE_ONLY.test(name));
  await loadState(shell, { variables: kept, functions, aliases, shopts, umask, options: {} });
  for (const [name, value] of Object.entries(env)) {
    const profiles = kept.find((variable) => variable.name === name);
    const isSettable =
      /^(?!PATH$|_$)[A-Za-z_]\w*$/.test(name) &&
      !BASH_VARIABLES.has(name) &&
      !profiles?.attributes.includes("r");
    if (isSettable && profiles?.value !== (value && toBytes(value)))
      await driver.setEnv(name, value);
  }
}
