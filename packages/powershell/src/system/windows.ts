import { CommandStartupError } from "@shell-next/core";
import {
  checkCommandLine,
  type Interpreter,
  type InterpreterProcess,
  planWindowsLaunch,
} from "@shell-next/native";
import type { WindowsEnclosure } from "@shell-next/windows-job";
import { ask, decodeVariables, encodeChanges, query } from "../session/protocol.js";
import type { System } from "./system.js";

/** Windows, where a program is one command line and there is no signal to ask it to end. */
export const WINDOWS: System = {
  caseInsensitiveEnvironment: true,
  terminalMode: false,
  signals: false,
  platform: async () => (await import("@shell-next/windows-job")).windowsPlatform,
  sessionVariables: ({ folder }) => ({ sn_folder: folder }),
  repairFolder: (enclosure: WindowsEnclosure) => enclosure.repairFolder(),
  checkProgram: ({ executable, args }) => checkCommandLine(executable, args),
  async enclose(interpreter: InterpreterProcess<WindowsEnclosure>, pid) {
    const { enclosure } = interpreter;
    if (pid !== interpreter.pid) enclosure.adoptBehind(interpreter.pid, pid);
    // The children of PowerShell from the Microsoft Store start outside its job. A trial shows that.
    await query(interpreter, ["startTrialChild"]);
    enclosure.checkChildren(interpreter.pid);
    await query(interpreter, ["endTrialChild"]);
  },
  async planProgram(interpreter, { executable, args }, request) {
    const question = ["context", request.cwd ?? "", ...encodeChanges(request.env)];
    const [verdict, detail, ...entries] = await ask(interpreter, question);
    if (verdict !== "ok") throw new CommandStartupError(detail as string);
    const state = { cwd: detail as string, env: decodeVariables(entries) };
    const { file, commandLine } = await planWindowsLaunch(executable, args, state);
    return [file, commandLine];
  },
  watch: ({ enclosure, pid: interpreter }: Interpreter<WindowsEnclosure>) => ({
    scope: enclosure.watchCommand({ interpreter }),
    mark: "",
    setApart: (pid) => enclosure.watchJob(pid, interpreter),
  }),
  interrupt: (scope) => scope.kill(),
};
