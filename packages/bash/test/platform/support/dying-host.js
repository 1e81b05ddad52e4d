// An app that runs the script in its argument, prints a line once that is over, and never closes.
import { bash } from "@shell-next/bash";
import { SessionScript, useShellSession } from "@shell-next/core";

const shell = await useShellSession({ backend: bash() });
process.stdin.resume();
await shell.run(new SessionScript(process.argv[2]));
console.log("idle");
setInterval(() => {}, 1000);
