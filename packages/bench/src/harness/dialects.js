// The same few commands in each shell, so that a row is written once for all of them.
import { bash } from "@shell-next/bash";
import { cmd } from "@shell-next/cmd";
import { ProcessCommand, SessionScript } from "@shell-next/core";
import { powershell } from "@shell-next/powershell";
import { useBash } from "./used-session.js";

/** The launcher names the provisioned PowerShell here, since that one is not on the PATH. */
export const PWSH = process.env.SHELL_NEXT_PWSH ?? "pwsh";

export const script = (text) => new SessionScript(text);
export const program = (file, ...args) => new ProcessCommand(file, args.map(String));
export const zeros = (bytes) => program("head", "-c", bytes, "/dev/zero");

const node = (code) => program(process.execPath, "-e", code);

/**
 * `hello` and `helloProgram` print "hi"; `sleep` lasts ten minutes; `comment` starts one; `use` makes
 * a new session a used one.
 */
export const BASH = {
  name: "bash",
  needs: ["bash"],
  backend: bash(),
  executable: "bash",
  use: useBash,
  hello: script("echo hi"),
  echo: (word) => script(`echo ${word}`),
  helloProgram: program("/bin/echo", "hi"),
  sleep: program("sleep", 600),
  zeros,
  comment: "#",
};

export const POWERSHELL = {
  ...BASH,
  name: "pwsh",
  needs: ["pwsh", "posix"],
  backend: powershell({ executable: PWSH }),
  executable: "pwsh",
  use: undefined,
  hello: script("Write-Output hi"),
};

export const CMD = {
  name: "cmd",
  needs: ["windows"],
  backend: cmd(),
  executable: "cmd",
  hello: script("@echo hi"),
  echo: (word) => script(`@echo ${word}`),
  helloProgram: node("console.log('hi')"),
  sleep: node("setTimeout(process.exit, 600000)"),
  zeros: (bytes) =>
    node(
      `const b = Buffer.alloc(65536); for (let n = ${bytes}; n; ) n -= fs.writeSync(1, b, 0, Math.min(n, b.length))`,
    ),
  comment: "@rem",
};

export const WINDOWS_POWERSHELL = {
  ...CMD,
  name: "pwsh-windows",
  backend: POWERSHELL.backend,
  executable: "pwsh",
  hello: POWERSHELL.hello,
  echo: POWERSHELL.echo,
  comment: "#",
};
