// An app that runs each argument as a script with its own terminal or stdin, and reports the outcome.
import { bash } from "@shell-next/bash";
import { SessionScript, useShellSession } from "@shell-next/core";

const [mode, ...scripts] = process.argv.slice(2);
const options = mode === "stdin" ? { input: process.stdin, tee: true } : { terminal: "inherit" };

process.on("SIGUSR2", () => {
  throw new Error("the app crashed");
});

await useShellSession({ backend: bash(), env: { APP: `${process.pid}` } }, async (shell) => {
  for (const text of scripts) {
    const { outcome, status } = await shell.run(new SessionScript(text), options);
    console.log(`[${outcome} ${status.code}]`);
  }
});
