import { posix } from "node:path";
import { ProcessCommand, SessionScript } from "@shell-next/core";
import { MockScenario, MockShellSession } from "@shell-next/mock";

const json = (read) => ({ emit: (context) => `${JSON.stringify(read(context))}\n` });

const REPORTS = {
  args: ({ command }) => command.args,
  cwd: ({ cwd }) => cwd,
  terminal: ({ terminal }) => [terminal.columns, terminal.rows],
};

const PROGRAM_STEPS = {
  emit: ({ emit, stream, times = 1 }) => ({
    emit: Buffer.alloc(Buffer.byteLength(emit) * times, emit),
    stream,
  }),
  read: ({ read }) => ({ receive: read }),
  readEof: () => ({ receiveEof: true }),
  report: ({ report }) => json(REPORTS[report]),
  reportEnv: ({ reportEnv }) => json(({ env }) => reportEnv.map((name) => env[name] ?? null)),
  sleep: ({ sleep }) => ({ advance: sleep }),
  descendant: () => [{ fault: "held" }, { fault: "held", stream: "stderr" }],
  awaitSignal: ({ awaitSignal }) => [{ emit: "ready\n" }, { receiveSignal: awaitSignal }],
  hang: () => ({ hang: true }),
  ignoreSignals: () => [],
  exit: () => [],
};

// The mock knows no shell language, so a script's private names live in its exported variables.
const define = (name, word) => ({ setEnv: { [name]: word } });
const recall = (name) => ({ emit: ({ env }) => `${env[name]}\n` });
const STATEMENTS = {
  print: (word) => ({ emit: `${word}\n` }),
  warn: (word) => ({ emit: `${word}\n`, stream: "stderr", logicalStream: "warning" }),
  endShell: () => ({ loseSession: true }),
  setEnv: define,
  setVariable: define,
  defineFunction: define,
  defineAlias: define,
  printVariable: recall,
  call: recall,
};

/** Turns the contract suite's programs and scripts into the expectations of one scenario. */
export function createMockHarness({ processCommand }) {
  const scenario = new MockScenario([], {
    missingFolders: ["/suite/missing"],
    captureFiles: true,
    hostTerminal: true,
  });
  let count = 0;
  const expectCommand = (command, behavior) => {
    scenario.add([{ command, ...behavior, times: Infinity, optional: true, unordered: true }]);
    return command;
  };
  return {
    config: { _sessionCls: MockShellSession.configured(scenario) },
    program(steps, args) {
      const name = `program-${++count}`;
      const kindOf = (step) => Object.keys(step).find((key) => key in PROGRAM_STEPS);
      return expectCommand(
        processCommand ? new ProcessCommand(name, args) : new SessionScript(name),
        {
          steps: [
            ...steps.flatMap((step) => PROGRAM_STEPS[kindOf(step)](step)),
            { closeStdin: true },
          ],
          code: steps.at(-1)?.exit,
          afterExit: steps.some((step) => step.descendant)
            ? [{ emit: "descendant\n", stream: "stderr" }]
            : undefined,
          onStop: { ignore: steps.some((step) => step.ignoreSignals) },
        },
      );
    },
    script(statements) {
      const exit = statements.findIndex(([verb]) => verb === "exit");
      const reached = exit < 0 ? statements : statements.slice(0, exit);
      return expectCommand(new SessionScript(`script-${++count}`), {
        steps: reached.map(([verb, ...words]) => STATEMENTS[verb](...words)),
        code: Number(statements[exit]?.[1] ?? 0),
      });
    },
    missingProgram: () =>
      expectCommand(new ProcessCommand("missing"), { startupFailure: "not found" }),
    folder: (name) => posix.join("/suite", name),
    missingFolder: () => "/suite/missing",
    survivors: () =>
      process.getActiveResourcesInfo().filter((kind) => kind === "ProcessWrap").length,
    dispose: () => scenario.assertNoUnexpectedCalls(),
  };
}
