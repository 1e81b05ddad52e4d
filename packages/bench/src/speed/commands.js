// One command, against every peer. Each library has its default settings unless a comment says why not.
import { execFile } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { promisify } from "node:util";
import { execa } from "execa";
import { PowerShell } from "node-powershell";
import CommandProxy from "stateful-process-command-proxy";
import { x } from "tinyexec";
import { $ } from "zx/core";
import { saysHi } from "../harness/contenders.js";
import { BASH, POWERSHELL, PWSH } from "../harness/dialects.js";
import { openFloor } from "../harness/floor.js";
import { faster, MIB, within } from "../harness/targets.js";
import { stateFile } from "../harness/used-session.js";

const execFileAsync = promisify(execFile);

/** Contenders that must each print "hi", from calls that resolve to the output or to `{ stdout }`. */
function sayingHi(calls) {
  return Object.entries(calls).map(([name, call]) => ({
    name,
    expected: "hi",
    async call() {
      const output = await call();
      return (output.stdout ?? output).trim();
    },
  }));
}

async function compareProgram({ open, own, compare }) {
  const shell = await open(BASH);
  const floor = own(openFloor("bash"));
  return compare(
    sayingHi({
      "shell-next": async () => (await shell.run(BASH.helloProgram)).text(),
      execFile: () => execFileAsync("/bin/echo", ["hi"]),
      tinyexec: () => x("/bin/echo", ["hi"]),
      execa: () => execa("/bin/echo", ["hi"]),
      zx: () => $`/bin/echo hi`,
      floor: () => floor.ask("/bin/echo hi"),
    }),
  );
}

async function runProgram(context) {
  const figures = await compareProgram(context);
  return { figures, targets: [faster(2, figures[0], figures[1])] };
}

async function runFromLargeHost(context) {
  // Filled, so that the pages exist and a fork has to copy their tables.
  context.own({ ballast: Buffer.alloc(1024 * MIB, 1), close() {} });
  const figures = await compareProgram(context);
  return { figures, targets: [faster(20, figures[0], figures[1])] };
}

async function runScript({ open, openNew, own, compare }) {
  const shell = await open(BASH);
  const newShell = await openNew(BASH);
  const floor = own(openFloor("bash"));
  // The proxy has no defaults for these, and logs every command unless it is given a logger.
  const proxy = new CommandProxy({
    min: 1,
    max: 1,
    processCommand: "bash",
    processArgs: ["-s"],
    processRetainMaxCmdHistory: 0,
    logFunction() {},
  });
  own({ close: () => proxy.shutdown() });
  const figures = await compare(
    sayingHi({
      "shell-next": async () => (await shell.run(BASH.hello)).text(),
      zx: () => $`echo hi`,
      execa: () => execa("echo hi", { shell: "bash" }),
      "a new session": async () => (await newShell.run(BASH.hello)).text(),
      floor: () => floor.ask("echo hi"),
      "stateful-process-command-proxy": () => proxy.executeCommand("echo hi"),
    }),
  );
  const [ours, viaZx, , inNewSession] = figures;
  return { figures, targets: [faster(20, ours, viaZx), within(1.25, ours, inNewSession)] };
}

async function runOverrides({ open, compare }) {
  const shell = await open(BASH);
  mkdirSync("folder");
  const [cwd, env] = ["folder", { STAGE: "test" }];
  const [both, plain, ...others] = await compare([
    saysHi("shell-next", shell, BASH.hello, { cwd, env }),
    saysHi("with neither", shell, BASH.hello),
    saysHi("with `cwd` alone", shell, BASH.hello, { cwd }),
    saysHi("with `env` alone", shell, BASH.hello, { env }),
  ]);
  const figures = [both, plain, ...others.map((figure) => ({ ...figure, detail: true }))];
  return { figures, targets: [within(1.6, both, plain, "at most 1.6× the time with neither")] };
}

async function runGuarded({ open, compare }) {
  const shell = await open(BASH);
  writeFileSync("state.bash", stateFile());
  // Without --norc, Bash takes the socket on its stdin for an SSH login, and reads ~/.bashrc.
  const args = ["--norc", "-c", "source ./state.bash; echo hi"];
  const figures = await compare([
    saysHi("shell-next", shell, BASH.hello, { guarded: true }),
    ...sayingHi({ "a new Bash that sources the state": () => execFileAsync("bash", args) }),
  ]);
  return { figures, targets: [faster(5, ...figures)] };
}

async function runPowerShell({ open, own, compare }) {
  const { text } = POWERSHELL.hello;
  const loop = "while ($l = [Console]::In.ReadLine()) { [Console]::Out.WriteLine((iex $l)) }";
  const shell = await open(POWERSHELL);
  const floor = own(openFloor(PWSH, ["-NoProfile", "-Command", loop]));
  // It never answers if both of its delimiters arrive in one read, so it gets a limit and a second try.
  const peer = new PowerShell({ executable: PWSH, invocationTimeout: 5000 });
  const invoke = () => peer.invoke(text).catch(() => peer.invoke(text));
  own({ close: () => peer.dispose() });
  const figures = await compare(
    sayingHi({
      "shell-next": async () => (await shell.run(POWERSHELL.hello)).text(),
      floor: () => floor.ask(text),
      // It drives the console host, which puts keypad escape codes around the output.
      "node-powershell": async () => (await invoke()).raw.replace(/\x1b\[\?1[hl]/g, ""),
    }),
  );
  return { figures, targets: [faster(5, figures[0], figures[2])] };
}

export const rows = [
  { id: "script", title: "Script `echo hi`", run: runScript, charted: true },
  { id: "overrides", title: "`echo hi` with `cwd` and `env`", run: runOverrides },
  { id: "guarded", title: "`echo hi`, guarded", run: runGuarded },
  { id: "program", title: "Program `/bin/echo hi`", run: runProgram, charted: true },
  {
    id: "large-host",
    title: "`/bin/echo hi` from a 1 GiB host",
    run: runFromLargeHost,
    charted: true,
  },
  {
    id: "pwsh",
    title: "PowerShell `Write-Output hi`",
    needs: POWERSHELL.needs,
    run: runPowerShell,
    charted: true,
  },
].map((row) => ({ needs: BASH.needs, ...row }));
