import { MockExpectationError, MockUnexpectedCommandError } from "@shell-next/core";
import { MockScenario } from "@shell-next/mock";
import fc from "fast-check";
import { describe, expect, test, vi } from "vitest";
import { Bindings } from "../../src/placeholders/bindings.js";
import { mock, open, program, rejection, script, TOOL } from "../support/sessions.js";

const [A, B, C] = ["a", "b", "c"].map((name) => program(name));

/** Runs commands, and gives each one's output, or "!" where it was unexpected. */
async function play(expectations, ...commands) {
  const { shell } = await mock(
    expectations.map((fields, index) => ({ stdout: `${index}`, ...fields })),
  );
  let trace = "";
  for (const command of commands) {
    trace += await shell.run(command).then(
      (result) => result.text(),
      (error) => (error instanceof MockUnexpectedCommandError ? "!" : error),
    );
  }
  return trace;
}

describe("matchers", () => {
  test("an exact command keeps its kind and its argument boundaries", async () => {
    const others = [
      program("git", "a b"),
      script("git a b"),
      program("git", "a"),
      program("git", "a", "b", ""),
    ];
    expect(
      await play([{ command: program("git", "a", "b") }], ...others, program("git", "a", "b")),
    ).toBe("!!!!0");
  });

  test("an expression sees a command line or a script, and keeps no state", async () => {
    const commands = [
      program("npm", "ci"),
      script("npm test"),
      program("npx", "npm"),
      program("npm", "ci"),
    ];
    expect(await play([{ command: /^npm /g, times: 3 }], ...commands)).toBe("00!0");
  });

  test("a predicate is told where and how the command runs", async () => {
    const predicate = vi.fn(() => true);
    const { shell } = await mock([{ command: predicate }], { cwd: "/srv", env: { KEPT: "1" } });
    const privilege = { requirement: "elevated", targetIdentity: "deploy" };
    await shell.run(TOOL, { cwd: "app", env: { ADDED: "2" }, privilege });
    const context = {
      command: TOOL,
      guarded: false,
      session: 1,
      cwd: "/srv/app",
      env: { KEPT: "1", ADDED: "2" },
    };
    expect(predicate.mock.calls).toEqual([
      [TOOL, { ...context, elevated: true, targetIdentity: "deploy", background: false }],
    ]);
  });

  test("a predicate that throws fails the test, and not just the command", async () => {
    const cause = new Error("broken predicate");
    const { shell, scenario } = await mock([{ command: () => expect.fail(cause.message) }]);
    const error = await rejection(shell.run(TOOL));
    expect(error).toBeInstanceOf(MockExpectationError);
    expect(error.cause.message).toBe(cause.message);
    expect(() => scenario.assertNoUnexpectedCalls()).toThrow(cause.message);
  });

  test("wildcards agree with the expression that means the same", () => {
    const text = fc.string({ unit: fc.constantFrom("a", "b"), maxLength: 6 });
    const piece = text.map((word) => word.slice(0, 2));
    const property = fc.property(
      fc.array(piece, { minLength: 1, maxLength: 4 }),
      text,
      (pieces, actual) => {
        expect(new Bindings().bind([pieces.join("***")], [actual], { wildcards: true })).toBe(
          new RegExp(`^${pieces.join(".*")}$`).test(actual),
        );
      },
    );
    fc.assert(property, { seed: 1, numRuns: 1000 });
  });
});

describe("order", () => {
  test.each([
    ["is required", [{ command: A }, { command: B }], [B, A, B, B], "!01!"],
    [
      "waits for every repeat",
      [{ command: A, times: 2 }, { command: B }],
      [A, B, A, A, B],
      "0!0!1",
    ],
    ["gives one command different answers", [{ command: A }, { command: A }], [A, A, A], "01!"],
    [
      "passes an optional one for good",
      [{ command: A, optional: true }, { command: B }],
      [B, A],
      "1!",
    ],
    [
      "needs one use of an endless repeat",
      [{ command: A, times: Infinity }, { command: B }],
      [B, A, A, B, A],
      "!001!",
    ],
    [
      "leaves unordered ones free",
      [{ command: A }, { command: C, unordered: true }, { command: B }],
      [C, A, B, C],
      "102!",
    ],
    [
      "comes before a catch-all",
      [{ command: /./, unordered: true, times: Infinity }, { command: A }],
      [B, A, A],
      "010",
    ],
    [
      "puts an earlier expression before an exact command",
      [{ command: /a/, optional: true }, { command: A }],
      [A, A],
      "01",
    ],
    [
      "puts an earlier exact command before an expression",
      [{ command: A, optional: true }, { command: /a/ }],
      [A, A],
      "01",
    ],
  ])("%s", async (_, expectations, commands, trace) => {
    expect(await play(expectations, ...commands)).toBe(trace);
  });

  test("is kept for each session on its own", async () => {
    const scenario = new MockScenario([
      { command: A, session: 1, stdout: "first" },
      { command: B, session: 1 },
      { command: A, session: 2, stdout: "second" },
      { command: C },
    ]);
    const [first, second] = [await open(scenario), await open(scenario)];
    expect((await rejection(second.run(B))).message).toContain("[2] a (used 0 of 1 in session 2)");
    expect((await second.run(A)).text()).toBe("second");
    await first.run(C);
    expect((await first.run(A)).text()).toBe("first");
  });

  test("any order of distinct unordered commands consumes them all", async () => {
    const names = ["a", "b", "c", "d", "e", "f"];
    const property = fc.asyncProperty(
      fc.shuffledSubarray(names, { minLength: 6 }),
      async (order) => {
        const expectations = names.map((name, at) => ({
          command: at % 2 ? program(name) : RegExp(name),
          unordered: true,
        }));
        const trace = await play(expectations, ...order.map((name) => program(name)));
        expect(trace).toBe(order.map((name) => names.indexOf(name)).join(""));
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 30 });
  });

  test("ten thousand expectations are each tried once", async () => {
    const command = vi.fn(() => true);
    const expectations = Array.from({ length: 10_000 }, (_, at) => ({
      command,
      unordered: at % 2 === 0,
    }));
    const { shell, scenario } = await mock(expectations, {}, { concurrency: "queue" });
    await Promise.all(expectations.map(() => shell.run(TOOL)));
    scenario.assertConsumed();
    expect(command).toHaveBeenCalledTimes(10_000);
  });
});

describe("a mismatch", () => {
  const explain = async (expectations, actual, config) =>
    (await rejection((await mock(expectations, {}, config)).shell.run(actual))).message;

  test("shows both commands and where they differ", async () => {
    expect(
      await explain(
        [{ command: program("git", "push", "origin") }],
        program("git", "push", "orgin"),
      ),
    ).toBe(
      [
        "Command `git push orgin` could not start: unexpected command in session 1",
        "  expected: [0] git push origin (used 0 of 1)",
        "  actual:   git push orgin",
        '  differs:  args[1]: expected "origin", got "orgin" (line 1, column 3)',
      ].join("\n"),
    );
  });

  test.each([
    [program("git"), program("hg"), 'executable: expected "git", got "hg"'],
    [program("git"), program("git", "-v"), 'args[0]: expected nothing, got "-v"'],
    [program("git", "-v"), program("git"), 'args[0]: expected "-v", got nothing'],
    [program("git"), script("git"), "expected a ProcessCommand, got a SessionScript"],
    [
      script(`${"x".repeat(900)}\nmake all`),
      script(`${"x".repeat(900)}\nmake al`),
      'x\\nmake al" (line 2, column 8)',
    ],
    [/^git/, TOOL, "the expression does not match"],
    [() => false, TOOL, "the predicate returned false"],
  ])("of %s says what differs", async (command, actual, difference) => {
    const message = await explain([{ command }], actual);
    expect(message).toContain(difference);
    expect(message.length).toBeLessThan(900);
  });

  test("says that elevation was expected", async () => {
    expect(await explain([{ command: TOOL, privilege: {} }], TOOL)).toContain(
      "expected an elevated command",
    );
  });

  test("picks the nearest unordered expectation", async () => {
    const commands = [/other/, program("npm", "ci"), program("git", "pull"), program("git")];
    const expectations = commands.map((command) => ({ command, unordered: true }));
    expect(await explain(expectations, program("git", "push"))).toContain("expected: [2] git pull");
  });

  test("points out a match that comes later, or is used up", async () => {
    const { shell } = await mock([{ command: A }, { command: B }]);
    expect((await rejection(shell.run(B))).message).toContain(
      "[1] b (used 0 of 1), which is not available here yet",
    );
    await shell.run(A);
    await shell.run(B);
    expect((await rejection(shell.run(B))).message).toMatch(
      /nothing more.*\[1\] b \(used 1 of 1\), which is used up/s,
    );
  });

  test("shows no secret", async () => {
    const message = await explain(
      [{ command: program("login", "hunter2") }],
      program("login", "hunter2!"),
      {
        secrets: ["hunter2"],
      },
    );
    expect(message).toContain('expected "***", got "***!"');
    expect(message).not.toContain("hunter");
  });
});
