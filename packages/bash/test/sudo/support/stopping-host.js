// Starts an elevated command that prints process ids, then stops it, closes, or waits to be killed.
import { bash } from "@shell-next/bash";
import { ProcessCommand, SessionScript, useShellSession } from "@shell-next/core";

const { text, program, ending, password, softStop } = JSON.parse(process.argv[2]);
const command = program ? new ProcessCommand("sh", ["-c", text]) : new SessionScript(text);

const shell = await useShellSession({ backend: bash(), sudoPassword: password });
const privilege = { requirement: "elevated" };
const handle = shell.submit(command, { privilege, timeouts: { softStop } });
const pids = (await handle.expect(" ready")).before.split(" ").map(Number);
if (ending === "killed") {
  console.log(JSON.stringify({ pids }));
  await handle.wait();
} else if (ending === "closed") {
  await handle.wait();
  console.log(JSON.stringify({ pids, contained: (await shell.close()).contained }));
} else {
  const { outcome, cleanup, sessionReusable, stdout } = await handle.stop();
  const { forced, contained } = cleanup;
  const output = Buffer.from(stdout.tail).toString();
  console.log(JSON.stringify({ pids, outcome, forced, contained, sessionReusable, output }));
}
await shell.close();
