import type { CommandResult } from "../../models/command-result.js";
import { stopped } from "../../models/reason.js";
import type { CommandScope } from "../../models/session.js";
import { runInScope } from "../reentrancy.js";
import type { Execution } from "./execution.js";
import { Handle } from "./handle.js";

/**
 * Lends a started command to a callback, and sees it to its end whatever the callback does.
 *
 * @param execution - The command.
 * @param scope - The callback. It is not called for a command that never reached execution.
 * @returns The result.
 * @throws Whatever the callback throws, once the command is stopped; else as `run` does.
 */
export async function runScoped(execution: Execution, scope: CommandScope): Promise<CommandResult> {
  const { input, settings } = execution.io;
  await execution.started.opened;
  const lend = (): Promise<unknown> =>
    new Promise((resolve, reject) => {
      // An abort must not wait for a callback that is busy with something else.
      void execution.finished.opened.then(() => settings.signal?.aborted && resolve(undefined));
      Promise.resolve(scope(new Handle(execution))).then(resolve, reject);
    });
  try {
    if (execution.startedAt !== null) await runInScope(execution, lend);
    if (input?.mode === "manual") void input.writer.close();
  } catch (error) {
    // What a callback throws once the command is aborted is an effect of the abort.
    const aborted = settings.signal?.aborted;
    execution.terminate(stopped("was stopped because its callback threw"));
    await execution.finished.opened;
    throw (aborted && execution.rejection) || error;
  }
  await execution.finished.opened;
  return execution.deliver();
}
