import { CommandStartupError, ShellError } from "@shell-next/core";
import type {
  CommandObserver,
  CommandRequest,
  Driver,
  DriverCommand,
} from "@shell-next/core/driver";
import { toError } from "@shell-next/core/internal";
import type { CommandLog } from "./command-log.js";
import type { SessionLog } from "./session-log.js";
import type { Chunk } from "./transcript.js";

/**
 * Makes a real command that also reports to a log.
 *
 * @param driver - The real driver.
 * @param request - The command.
 * @param observer - Where the frontend listens.
 * @param log - The command's log.
 * @param session - The session's log.
 * @returns The command.
 */
export function recordCommand(
  driver: Driver,
  request: CommandRequest,
  observer: CommandObserver,
  log: CommandLog,
  session: SessionLog,
): DriverCommand {
  const { run } = session;
  const { elevation, transfer } = request;
  const ask = elevation?.password;
  const password = async (): Promise<Uint8Array> => {
    log.prompts++;
    const answer = await (ask as () => Promise<Uint8Array>)();
    run.secrets.add(answer);
    return answer;
  };
  let killed = false;
  let readsAtRelease = session.lateReads;
  const real = driver.createCommand(
    {
      ...request,
      elevation: ask ? { ...elevation, password } : elevation,
      transfer: transfer && {
        ...transfer,
        progress: (report) => {
          log.progress(report);
          transfer.progress(report);
        },
      },
    },
    {
      output: (stream, data, label) => {
        if (!log.released) log.output(stream, run.keep(data), label);
        observer.output(stream, data, label);
      },
      ended: (stream, end, cause) => {
        if (!log.released) log.ended(stream, end);
        observer.ended(stream, end, cause);
      },
      authenticated: () => observer.authenticated(),
      detached: () => observer.detached(),
      lateOutput: (stream, data) => {
        log.lateOutput(stream, run.keep(data), session.lateReads - readsAtRelease + 1);
        observer.lateOutput(stream, data);
      },
    },
  ) as Required<DriverCommand>;
  return {
    prepare: async () => {
      try {
        await real.prepare();
      } catch (thrown) {
        const startupError =
          thrown instanceof ShellError ? thrown : new CommandStartupError(toError(thrown).message);
        log.exited({ status: { code: null }, startupError });
        throw thrown;
      }
    },
    execute: async () => {
      log.begin();
      try {
        const exit = await real.execute();
        // The frontend does not wait for a status once force is done, unless the command is guarded.
        // Withholding a late one from both keeps the recording to what the app saw.
        if (killed) return { status: { code: null } };
        log.exited(exit);
        return exit;
      } catch (thrown) {
        log.exited({ status: { code: null }, sessionLost: toError(thrown) });
        throw thrown;
      }
    },
    write: async (data, secret) => {
      // What a person types may be a password, and a replay has no keyboard to send it again.
      if (request.hostTerminal) return real.write(data, secret);
      if (secret) run.secrets.add(data);
      const chunk: Chunk = { channel: "stdin", bytes: run.keep(data), hidden: secret };
      log.input(chunk);
      const taken = await real.write(data, secret);
      chunk.refused = taken < data.length;
      return taken;
    },
    closeStdin: () => {
      log.input({ step: { receiveEof: true } });
      real.closeStdin();
    },
    setPaused: (paused) => real.setPaused(paused),
    resize: (size) => real.resize?.(size),
    softStop: (graceMs) => {
      log.stopped();
      return real.softStop(graceMs);
    },
    forceStop: async () => {
      log.stopped();
      log.forced = { contained: false };
      log.forced = await real.forceStop();
      killed = !request.guarded;
      return log.forced;
    },
    detach: async () => {
      log.input({ step: { receiveDetach: true } });
      try {
        await real.detach();
      } catch (thrown) {
        log.detachFailure = toError(thrown).message;
        throw thrown;
      }
    },
    signal: (name) => {
      log.input({ step: { receiveSignal: name } });
      return real.signal(name);
    },
    release: async () => {
      await real.release();
      log.released = true;
      readsAtRelease = session.lateReads;
    },
  };
}
