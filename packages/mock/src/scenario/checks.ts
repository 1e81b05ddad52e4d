import type { Command, TransferProgress } from "@shell-next/core";
import {
  type Check,
  checkBoolean,
  checkCommand,
  checkData,
  checkEnvironment,
  checkName,
  checkPassword,
  entriesOf,
  fieldsOf,
  integer,
  listOf,
  oneOf,
  refuse,
  where,
} from "@shell-next/core/internal";
import type {
  CommandMatcher,
  MockBehavior,
  MockData,
  MockExpectation,
  MockLateStep,
  MockPrivilege,
  MockScenarioOptions,
  MockStep,
  MockStop,
} from "./expectation.js";

/** Accepts a count from 1. The bound is the largest integer that is exact. */
export const checkCount: Check<number> = integer(1, Number.MAX_SAFE_INTEGER);
/** Accepts the marker of a step that takes no value. */
const checkTrue: Check<true> = where("true", (value) => value === true);
/** Accepts the streams that a step can name. */
export const checkStream: Check<"stdout" | "stderr"> = oneOf("stdout", "stderr");
/** Accepts any text. */
export const checkString: Check<string> = where("a string", (value) => typeof value === "string");
/** Accepts an exit code, which is 32 bits wide on Windows, or its absence. */
const checkCode: Check<number | null> = where(
  "a whole number or null",
  (value) => value === null || Number.isInteger(value),
);

/** Accepts a number of bytes. */
const checkSize: Check<number> = integer(0, Number.MAX_SAFE_INTEGER);
/** Accepts the fields of a transfer's progress. */
const checkProgress: Check<TransferProgress> = fieldsOf<TransferProgress>({
  bytes: checkSize,
  totalBytes: checkSize,
});

/**
 * Makes a check that lets a function through as it is, and copies an expression without the flags
 * that make it keep state.
 *
 * @param kind - Which of those two are valid.
 * @param otherwise - The check for any other value.
 * @returns The check.
 */
function allowing<Value>(kind: "function" | "RegExp", otherwise: Check<unknown>): Check<Value> {
  return (value, name) => {
    if (kind === "RegExp" && value instanceof RegExp) {
      return new RegExp(value, value.flags.replace(/[gy]/g, "")) as Value;
    }
    return (typeof value === kind ? value : otherwise(value, name)) as Value;
  };
}

/** Accepts the three ways to name a command, and says so of a bare string. */
export const checkMatcher: Check<CommandMatcher> = allowing(
  "function",
  allowing(
    "RegExp",
    (value, name): Command =>
      typeof value === "object" && value
        ? checkCommand(value, name)
        : refuse(name, "a ProcessCommand, a SessionScript, a RegExp or a predicate", value),
  ),
);

/**
 * Makes the check for a list of steps.
 *
 * @param checkBytes - The check for data, which a recording writes as text or base64.
 * @param only - The kinds of step that are valid, if not all.
 * @returns The check.
 */
function stepsOf(
  checkBytes: Check<MockData>,
  only?: readonly string[],
): Check<readonly MockStep[]> {
  const kinds: Record<string, Record<string, Check<unknown>>> = {
    emit: { emit: allowing("function", checkBytes), stream: checkStream, logicalStream: checkName },
    receive: { receive: allowing("RegExp", checkBytes), secret: checkBoolean },
    receiveAny: { receiveAny: oneOf("send", "rest") },
    receiveEof: { receiveEof: checkTrue },
    closeStdin: { closeStdin: checkTrue },
    receiveSignal: {
      receiveSignal: where('a signal, such as "SIGHUP"', (value) => /^SIG[A-Z\d]+$/.test(value)),
    },
    receiveDetach: { receiveDetach: checkTrue },
    progress: {
      // A missing field becomes null, which its check refuses by name.
      progress: (value, name) =>
        checkProgress({ bytes: null, totalBytes: null, ...(value as object) }, name),
    },
    advance: {
      advance: where(
        "0 or more milliseconds, and finite",
        (value) => Number.isFinite(value) && value >= 0,
      ),
    },
    hang: { hang: checkTrue },
    chdir: { chdir: checkName },
    setEnv: { setEnv: checkEnvironment },
    fault: { fault: oneOf("truncated", "failed", "held"), stream: checkStream },
    loseSession: { loseSession: checkTrue, evenIfGuarded: checkBoolean },
  };
  const checks = new Map(
    Object.entries(kinds)
      .filter(([kind]) => !only || only.includes(kind))
      .map(([kind, fields]) => [kind, fieldsOf(fields)]),
  );
  // With no kind, any field is unknown; this check only names it beside the known ones.
  const checkKinds = fieldsOf(
    Object.fromEntries([...checks.keys()].map((kind) => [kind, checkTrue])),
  );
  return listOf((value, name) => {
    const found = entriesOf(value, name).find(
      ([key, field]) => checks.has(key) && field !== undefined,
    );
    if (found) return (checks.get(found[0]) as Check<unknown>)(value, name) as MockStep;
    checkKinds(value, name);
    return refuse(name, "a step, such as { emit }", value);
  });
}

/**
 * Lists the checks for what a command does.
 *
 * @param checkBytes - The check for data, which a recording writes as text or base64.
 * @returns The check for each field.
 */
export function behaviorChecks(checkBytes: Check<MockData>): {
  [Key in keyof MockBehavior]-?: Check<MockBehavior[Key]>;
} {
  const steps = stepsOf(checkBytes);
  return {
    stdout: allowing("function", checkBytes),
    stderr: allowing("function", checkBytes),
    code: checkCode,
    steps,
    status: fieldsOf<NonNullable<MockBehavior["status"]>>({
      lastSuccess: checkBoolean,
      nativeExitCode: checkCode,
      terminatingError: (value, name) => (value === null ? null : checkString(value, name)),
    }),
    success: checkBoolean,
    startupFailure: checkString,
    stateKept: checkBoolean,
    detachFailure: checkString,
    afterExit: stepsOf(checkBytes, ["emit", "advance"]) as Check<readonly MockLateStep[]>,
    onStop: fieldsOf<MockStop>({
      ignore: checkBoolean,
      breaksSession: checkBoolean,
      contained: checkBoolean,
      steps,
      code: checkCode,
    }),
    privilege: fieldsOf<MockPrivilege>({
      password: checkPassword,
      prompts: checkCount,
      failure: oneOf("authentication", "execution", "unsupported", "cleanup"),
    }),
    rawTerminal: checkBoolean,
  };
}

/** Checks the fields of an expectation, each on its own. */
const checkFields: Check<MockExpectation> = fieldsOf<MockExpectation>({
  command: checkMatcher,
  ...behaviorChecks(checkData),
  times: (value, name) => (value === Infinity ? value : checkCount(value, name)),
  optional: checkBoolean,
  unordered: checkBoolean,
  session: checkCount,
});

/** Accepts expectations, and stores frozen copies. */
export const checkExpectations: Check<readonly MockExpectation[]> = listOf((value, name) => {
  const expectation = checkFields(value, name);
  checkMatcher(expectation.command, `${name}.command`);
  return expectation;
});

/** Accepts a scenario's options. */
export const checkOptions: Check<MockScenarioOptions> = fieldsOf<MockScenarioOptions>({
  strict: checkBoolean,
  sessions: checkCount,
  cwd: checkName,
  env: checkEnvironment,
  missingFolders: listOf(checkName),
  captureFiles: checkBoolean,
  hostTerminal: checkBoolean,
});
