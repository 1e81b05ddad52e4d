import { CmdShell, protocolVariables } from "../../src/session/shell.js";
import { makeFolder } from "./session.js";

/**
 * A shell whose interpreter gives set replies, for what Windows' cmd.exe does and Wine's does not.
 * Each request takes the next list of bodies. `lines` collects all that was sent.
 */
export function scriptedShell(...replies) {
  const lines = [];
  const folder = makeFolder();
  const interpreter = {
    token: "TOKEN",
    enclosure: { folder, nullDevice: "NUL", repairFolder() {}, watchCommand() {} },
    send: (line) => lines.push(line),
    writeScript: async () => ({ path: "C:\\private\\1.cmd" }),
    request: async (word, interim) => {
      lines.push(word(7));
      return replies.shift().find((body) => !interim?.(body));
    },
  };
  const state = { cwd: "C:\\", variables: Object.entries(protocolVariables(folder)) };
  return { shell: new CmdShell(interpreter, () => state), lines };
}
