import { CommandStartupError, SessionScript, SessionStateError } from "@shell-next/core";
import { phrase, plainError } from "@shell-next/core/internal";
import { expect, test } from "vitest";
import { job, openPuppet, rejection } from "../support/puppet.js";

/** Collects the messages of many kinds of failure, about a user's text that is given. */
async function messages(text, sudoPassword) {
  const chdir = (path) =>
    Promise.reject(new SessionStateError(phrase`Cannot enter ${path}: not a folder`));
  const rig = await openPuppet({ sudoPassword, driver: { chdir }, runtime: { sessionId: "s" } });
  const command = new SessionScript(text);
  const errors = [
    await rejection(rig.shell.chdir(text)),
    await rejection(rig.shell.run(job, { timeout: -1 })),
  ];
  for (const end of [
    () =>
      rig.last.exit(null, { startupError: new CommandStartupError(phrase`${text} was not found`) }),
    () => rig.last.exit(1, rig.last.emit(text, "stderr")),
    () => rig.clock.advance(1),
    () =>
      rig.last.exit(1, {
        sessionLost: plainError(phrase`the shell exited with code ${1} in ${text}`),
      }),
  ]) {
    const running = rig.shell.run(command, { timeout: 1 });
    errors.push(await rejection(rig.shell.ping()));
    await end();
    errors.push((await running).error);
  }
  errors.push(await rejection(rig.shell.ping()));
  return errors.flatMap((error) => [error.message, error.cause?.message]);
}

test.each(["no", "not", "e", "1", "Command", "session", "timeout"])(
  "the password %j is masked in the user's text, and never in our own words",
  async (password) => {
    expect(await messages(`<${password}>`, password)).toEqual(await messages("<***>"));
  },
);

test("a message that was changed after it was made is masked whole", async () => {
  const error = new SessionStateError(phrase`Cannot enter`);
  error.message += " hunter2";
  const { shell } = await openPuppet({
    secrets: ["hunter2"],
    driver: { chdir: () => Promise.reject(error) },
  });
  await expect(shell.chdir("x")).rejects.toThrow("Cannot enter ***");
});
