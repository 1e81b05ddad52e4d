import { CommandResult, StreamResult } from "@shell-next/core";
import { expect, test } from "vitest";
import { resultOf } from "../support/puppet.js";

const unfrozen = (value, path = "result") =>
  typeof value !== "object" || value === null
    ? []
    : [
        ...(Object.isFrozen(value) ? [] : [path]),
        ...Object.entries(value).flatMap(([key, field]) => unfrozen(field, `${path}.${key}`)),
      ];

test("a result is deeply frozen, and its bytes cannot be changed", async () => {
  const result = await resultOf(["abc"], {
    tags: { a: "b" },
    input: "x",
    capture: { headBytes: 1 },
  });
  result.stdout.tail.fill(0);
  result.stdout.head.fill(0);
  expect([unfrozen(result), result.stdoutStr(), String(result.stdout.head)]).toEqual([
    [],
    "abc",
    "a",
  ]);
});

test("a failed result serializes, with its output", async () => {
  const result = await resultOf(["é"], { code: 1 });
  expect(result.error.code).toBe("COMMAND_FAILED");
  expect(JSON.parse(JSON.stringify(result))).toMatchObject({
    status: { code: 1 },
    stdout: { tail: "é", received: 2 },
  });
});

test("a result can be made by hand, without a command", async () => {
  const { command, terminal, ...fields } = await resultOf([], { code: 1 });
  const tail = Buffer.from("x");
  const stdout = new StreamResult({
    received: 1,
    committed: 1,
    head: tail,
    tail,
    path: null,
    end: "eof",
    sealed: true,
  });
  const result = new CommandResult({ ...fields, stdout });
  expect([result.command, result.terminal, result.error.code, result.text()]).toEqual([
    null,
    null,
    "COMMAND_FAILED",
    "x",
  ]);
  expect(() => result.json()).toThrow("not JSON");
});

test("a failure made by hand has an error too, as its type promises", async () => {
  const { stateKept, ...fields } = await resultOf([]);
  const result = new CommandResult({ ...fields, outcome: "timeout", success: false });
  expect([result.error.code, result.error.result, result.stateKept]).toEqual([
    "COMMAND",
    result,
    true,
  ]);
});
