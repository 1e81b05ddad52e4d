// Leaves a session open over SSH: node doomed-host.js busy|idle [SSH OPTION...]
import { bash } from "@shell-next/bash";
import { SessionScript, useShellSession } from "@shell-next/core";
import { ssh } from "@shell-next/remote";

const [mode, ...args] = process.argv.slice(2);
const shell = await useShellSession({ backend: bash({ machine: ssh("target", { args }) }) });
await shell.run(new SessionScript("(setsid sleep 600 >/dev/null 2>&1 &)"));
console.log("started");
if (mode === "busy") await shell.run(new SessionScript("sleep 600 | cat"));
