import type { Environment } from "@shell-next/core";
import type { CommandRequest } from "@shell-next/core/driver";
import { stateLoader } from "../state/load.js";
import type { Bytes, ShellFunction, ShellState, Variable } from "../state/model.js";
import { toBytes } from "../state/words.js";
import { quote } from "../syntax/quote.js";
import supervisor from "./supervisor.bash?raw";

/** The variables that say who the user is and where programs are, which sudo sets for the target. */
const SET_BY_SUDO = /^(HOME|PATH|USER|USERNAME|LOGNAME|SHELL|MAIL|SHLVL|SUDO_\w+)$/;

/** The options that would trace or end the code that comes before the script. */
const LATE_OPTIONS: readonly string[] = ["errexit", "keyword", "verbose", "xtrace"];

/** Starts the loader again, as Bash lets `BASH_SOURCE` be changed only if it came from the environment. */
const RESTART: string = 'exec /usr/bin/env BASH_SOURCE= "$BASH" -c "$BASH_EXECUTION_STRING" bash';

/**
 * Drops the spaces and semicolons that Bash adds when it prints a function.
 *
 * @param code - A function's code.
 * @returns What is the same however it was printed.
 */
function withoutLayout(code: Bytes | undefined): Bytes | undefined {
  return code?.replace(/[\s;]/g, "");
}

/**
 * Writes the code that gives an elevated script what was set in the session. What the session only
 * inherited is left out, since sudoers decides how much of that another user gets.
 *
 * @param state - The session's state.
 * @param inherited - The host's environment.
 * @param own - Option `env`, which takes the place of the session's variables of the same names.
 * @returns The code.
 */
function copyState(state: ShellState, inherited: Environment, own: Environment): Buffer {
  const host = new Map(Object.entries(inherited).map(([name, text]) => [name, toBytes(`${text}`)]));
  const isSetHere = ({ name, value }: Variable): boolean =>
    !SET_BY_SUDO.test(name) &&
    !Object.hasOwn(own, name) &&
    (!host.has(name) || value !== host.get(name));
  const isDefinedHere = ({ name, body }: ShellFunction): boolean =>
    withoutLayout(host.get(`BASH_FUNC_${name}%%`)) !== withoutLayout(`()${body}`);
  const { aliases, shopts, parameters } = state;
  const options = Object.entries(state.options).filter(([name]) => !LATE_OPTIONS.includes(name));
  const parts = {
    variables: state.variables.filter(isSetHere),
    functions: state.functions.filter(isDefinedHere),
    options: { ...Object.fromEntries(options), monitor: false },
  };
  return stateLoader({ ...parts, aliases, shopts, parameters }, "add");
}

/**
 * Builds what the loader reads from stdin: its restart, the supervisor, the code that prepares the
 * script's shell, and the script. Each comes after its length in bytes.
 *
 * @param request - A script, or a program with variables of its own.
 * @param mark - The command's mark, which `pam_limits` will have erased.
 * @param state - The session's state, for a script.
 * @param inherited - The host's environment.
 * @returns The bytes.
 */
export function buildPayload(
  request: CommandRequest,
  mark: string | undefined,
  state: ShellState | undefined,
  inherited: Environment,
): Buffer {
  const { command, env = {} } = request;
  const variables = Object.entries(env).map(([name, value]) =>
    value === undefined
      ? `\\builtin unset -v ${quote(name)}\n`
      : `\\builtin export ${quote(`${name}=${value}`)}\n`,
  );
  const late = LATE_OPTIONS.filter((name) => state?.options[name]).map((name) => ` -o ${name}`);
  const setLate = late.length > 0 ? `\\builtin set${late.join("")};` : "";
  const text =
    command.kind === "script"
      ? setLate + command.text
      : `exec -- ${[command.executable, ...command.args].map(quote).join(" ")}`;
  const isJob = request.background ? "1" : "";
  const blocks = [
    Buffer.from(RESTART),
    Buffer.from(`ulimit -Sx '${mark}' 2>/dev/null\nsn_is_job=${isJob}\n${supervisor}`),
    Buffer.concat([
      ...(state ? [copyState(state, inherited, env)] : []),
      Buffer.from(variables.join("")),
    ]),
    // On the script's own first line, so that its errors have the right line numbers.
    Buffer.from(`\\builtin unset -v sn_script;${text}`),
  ];
  return Buffer.concat(blocks.flatMap((block) => [Buffer.from(`${block.length}\n`), block]));
}
