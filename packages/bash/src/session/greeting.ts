import { SessionStartupError } from "@shell-next/core";
import { phrase, verbatim } from "@shell-next/core/internal";
import type { InterpreterProcess, PathWire, PosixEnclosure } from "@shell-next/native";
import prelude from "../protocol/prelude.bash?raw";
import { compact, defineRoutines } from "../protocol/routines.js";
import { quote } from "../syntax/quote.js";
import { NO_HINTS } from "./hints.js";
import { TOO_OLD } from "./newer-bash.js";
import { Shell } from "./shell.js";

/** True in a Bash before 4.4, which lacks `${name@a}`. Any version can parse it. */
const IS_TOO_OLD = "((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] < 404))";

/** The part of the prelude that is the same for every shell. It is made when the first one starts. */
let commonPrelude: string | undefined;

/**
 * Writes the prelude for one shell.
 *
 * @param shell - The shell.
 * @param wire - Its pipes.
 * @param id - The id of the request that loads it.
 * @returns The text of the command file.
 */
function writePrelude(shell: Shell, wire: PathWire, id: string): string {
  const { token, enclosure } = shell.interpreter;
  const values = {
    token,
    id,
    mark: enclosure.mark,
    private: enclosure.folder,
    requests: wire.requestPath,
    replies: wire.replyPath,
    file: shell.file.path,
  };
  const assignments = Object.entries(values).map(([name, value]) => `sn_${name}=${quote(value)}`);
  const refusal = `printf '${token}[${id}:1 %s]${token}' "$BASH_VERSION" >"$sn_replies"`;
  commonPrelude ??= `${defineRoutines()}\n${compact(prelude)}`;
  return [
    // An inherited SHELLOPTS may have turned on options that would act on the prelude.
    'sn_options=("$-" "$SHELLOPTS");\\builtin set +aemuvx',
    assignments.join(" "),
    `if ${IS_TOO_OLD}; then ${refusal}; exit; fi`,
    commonPrelude,
  ].join("\n");
}

/**
 * Loads the prelude into a new Bash.
 *
 * @param interpreter - The process, which reads its requests from the wire as its script.
 * @param wire - Its pipes.
 * @returns The shell. On failure, it is closed.
 * @throws A `SessionStartupError` if that Bash is too old, or is not the process that was started.
 */
export async function greet(
  interpreter: InterpreterProcess<PosixEnclosure>,
  wire: PathWire,
): Promise<Shell> {
  const { enclosure, pid } = interpreter;
  const file = await wire.openCommandFile(`${enclosure.folder}/command-${enclosure.nextSerial()}`);
  const shell = new Shell(interpreter, wire, file);
  try {
    const load = `\\builtin . ${quote(file.path)}`;
    let reportedPid = pid;
    const greeting = await shell.requests.report(
      (id) => {
        file.write(writePrelude(shell, wire, id));
        // The second line is for a Bash that the prelude has started again.
        return `${load}\n[[ -R BASH_SOURCE ]]||${load}\n`;
      },
      {
        pid(text) {
          reportedPid = Number(text);
        },
      },
    );
    if (greeting.code !== 0) {
      throw new SessionStartupError(phrase`Bash ${greeting.options} ${verbatim(TOO_OLD)}`);
    }
    enclosure.checkInterpreter(pid, reportedPid);
    interpreter.send(shell.context.update(greeting, NO_HINTS));
    // Bash cannot trap a signal that was ignored when it started.
    if (shell.context.traps.repair.includes("VTALRM")) {
      throw new SessionStartupError(
        phrase`\`executable\` starts Bash with SIGVTALRM ignored, so its scripts could not be stopped`,
      );
    }
    return shell;
  } catch (error) {
    await shell.close();
    throw error;
  }
}
