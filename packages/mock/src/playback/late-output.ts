import type { CommandObserver, CommandRequest } from "@shell-next/core/driver";
import type { MockShell } from "../driver/mock-shell.js";
import type { Bindings } from "../placeholders/bindings.js";
import type { MockLateStep } from "../scenario/expectation.js";
import { startCoroutine } from "./coroutine.js";
import { StepPlayer } from "./step-player.js";

/**
 * Plays what a command's leftover processes write after it has ended, until the session closes.
 *
 * @param shell - The session.
 * @param request - The command.
 * @param observer - Where it reports.
 * @param steps - Its `afterExit` steps.
 * @param bindings - Its values for placeholders.
 */
export function playLateOutput(
  shell: MockShell,
  request: CommandRequest,
  observer: CommandObserver,
  steps: readonly MockLateStep[],
  bindings: Bindings,
): void {
  const player = new StepPlayer(
    shell,
    request,
    {
      output: (stream, data) => observer.lateOutput(stream, data),
      ended: observer.ended,
    },
    bindings,
  );
  shell.lateWriters.add(
    startCoroutine(player.turn, player.play(steps), (thrown) =>
      shell.scenario.reportThrown(thrown),
    ),
  );
}
