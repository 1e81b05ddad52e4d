import type { CommandObserver, CommandRequest } from "@shell-next/core/driver";
import type { MockShell } from "../driver/mock-shell.js";
import type { CommandQuery } from "../matching/query.js";
import type { Bindings } from "../placeholders/bindings.js";
import type { MockLateStep, RecordedLateOutput } from "../scenario/expectation.js";
import { startCoroutine } from "./coroutine.js";
import { routeStream } from "./output-writer.js";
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

/**
 * Gives each call of `shell.lateOutput` what it got in a recording. Pauses could not do that, since
 * neither the app's own time nor that of a quick command is recorded.
 *
 * @param query - The command, which has just ended.
 * @param request - Its request.
 * @param observer - Where it reports.
 * @param late - What its leftover processes wrote, in order.
 */
export function replayLateOutput(
  { session, bindings }: CommandQuery,
  request: CommandRequest,
  observer: CommandObserver,
  late: readonly RecordedLateOutput[],
): void {
  let [reads, next] = [0, 0];
  const deliver = (): void => {
    reads++;
    for (let item = late[next]; item && item.read <= reads; item = late[++next])
      observer.lateOutput(
        routeStream(request.streams, item.stream),
        Buffer.from(bindings.fillData(item.emit)),
      );
    if (next === late.length) session.lateListeners.delete(deliver);
  };
  session.lateListeners.add(deliver);
}
