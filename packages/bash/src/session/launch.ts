import { SessionStartupError } from "@shell-next/core";
import type {
  Conversation,
  Interpreter,
  Launch,
  PathWire,
  PosixEnclosure,
} from "@shell-next/native";
import { quote } from "../syntax/quote.js";
import { BashConversation, isFunction } from "./conversation.js";
import { Line } from "./line.js";
import { Memory } from "./memory.js";
import prelude from "./prelude.bash?raw";
import { Shell, variableWord } from "./shell.js";
import state from "./state.bash?raw";
import unwind from "./unwind.bash?raw";

/** True in a Bash before 4.4, which lacks `${name@a}`. Any version can parse it. */
const IS_TOO_OLD = "((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] < 404))";

/**
 * Loads the prelude into a new Bash.
 *
 * @param interpreter - The shell, which is reading its requests from `path`.
 * @param wire - Its FIFOs.
 * @param path - Its `$0`, where the script file now goes, as under `bash file`.
 * @param env - The session's environment.
 * @returns The conversation.
 * @throws A `SessionStartupError` if that Bash is too old.
 */
async function connect(
  interpreter: Interpreter<PosixEnclosure>,
  wire: PathWire,
  path: string,
  env: Readonly<Record<string, string>>,
): Promise<Conversation> {
  const { token, enclosure } = interpreter;
  const [requests, replies] = [quote(wire.requestPath), quote(wire.replyPath)];
  const preludePath = `${enclosure.folder}/prelude`;
  const { machine } = enclosure;
  const line = new Line(interpreter);
  try {
    await machine.writeFile(preludePath, [prelude, unwind, state]);
    const greeting = await line.report((id) => {
      const refusal = `printf '${token}[${id}:1 %s]${token}' "$BASH_VERSION" >${replies}`;
      const paths = `sn_requests=${requests} sn_replies=${replies} sn_s=${quote(path)}`;
      const names = `sn_token=${token} sn_mark=${enclosure.mark} ${paths}`;
      const load = `${names}; \\builtin . ${quote(preludePath)}; sn_at[1]=0; sn_end ${id}`;
      return `if ${IS_TOO_OLD}; then ${refusal}; else ${load}; fi\n`;
    });
    if (greeting.code !== 0) {
      throw new SessionStartupError(
        `Bash ${greeting.options} is too old; install 4.4 or later and set \`executable\``,
      );
    }
    await machine.removeFile(path);
    if (env.BASH_ENV !== undefined)
      await line.ask(`sn_set ${variableWord("BASH_ENV", env.BASH_ENV)}`);
    const memory = new Memory(greeting);
    for (const [name, value] of Object.entries(env)) if (isFunction(name)) memory.study(value);
    return new BashConversation(
      new Shell(line, memory, await wire.openCommandFile(path), wire),
      env,
    );
  } catch (error) {
    line.close();
    throw error;
  }
}

/**
 * Says how to start Bash. It reads requests from a FIFO as its script, on a descriptor that it
 * keeps from scripts and children by itself. It gets `BASH_ENV` only later, so as not to run it.
 *
 * @param enclosure - Lends the FIFOs.
 * @param env - The session's environment.
 * @returns The launch.
 */
export async function launch(
  enclosure: PosixEnclosure,
  env: Readonly<Record<string, string>>,
): Promise<Launch<PosixEnclosure>> {
  const wire = await enclosure.machine.openWire();
  const path = `${enclosure.folder}/script`;
  await enclosure.machine.linkFile(wire.requestPath, path);
  const { BASH_ENV: _, ...launchEnv } = env;
  return {
    args: [path],
    env: launchEnv,
    wire,
    connect: (interpreter) => connect(interpreter, wire, path, env),
  };
}
