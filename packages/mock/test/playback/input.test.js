import { randomUUID } from "node:crypto";
import { Readable } from "node:stream";
import { InputPlan, MockUnexpectedInputError } from "@shell-next/core";
import { MockScenario, placeholder } from "@shell-next/mock";
import fc from "fast-check";
import { expect, test } from "vitest";
import { MANUAL, mockTool, open, rejection, runTool, TOOL } from "../support/sessions.js";

const sends = (...data) => ({ stdin: new InputPlan(data.map((send) => ({ send }))) });
const secretly = (send) => ({ stdin: new InputPlan([{ send, secret: true }]) });

test.each([
  ["exact data", [{ receive: "ab" }, { receive: "c" }], sends("a", "bc")],
  ["lines that match", [{ receive: /^\d+$/g }, { receive: /^end$/ }], sends("1", "2\r\nend")],
  ["any one send", [{ receiveAny: "send" }, { receive: "b" }], sends("anything", "b")],
  ["all the rest", [{ receiveAny: "rest" }], sends("a", "b")],
  ["input that is never read", [{ closeStdin: true }, { receiveEof: true }], sends("a")],
  [
    "input that is closed on",
    [{ closeStdin: true }, { emit: "?" }],
    { stdin: new InputPlan([{ expect: "?" }, { send: "a" }]) },
  ],
])("accepts %s", async (_, steps, options) => {
  expect((await runTool({ steps }, options)).outcome).toBe("exited");
});

test.each([
  [
    [{ receive: "Ada\n" }],
    sends("A", "lan\n"),
    'at steps[0]: expected "Ada\\n", got "Alan\\n" (line 1, column 2)',
  ],
  [[{ receive: "Ada\n" }], {}, 'expected "Ada\\n", but stdin is closed'],
  [[{ receive: "Ada\n" }], sends("Ada"), "but stdin is closed"],
  [[{ receive: /^y/ }], sends("no\n"), 'expected a line that matches /^y/, got "no\\n"'],
  [[{ receive: /^y/ }], {}, "expected a line that matches /^y/, but stdin is closed"],
  [[{ receiveAny: "send" }], {}, "expected a send, but stdin is closed"],
  [[{ receiveEof: true }], sends("more"), 'expected EOF, got "more"'],
  [[], { input: "more" }, "after its last step: expected no input"],
  [[{ receive: "a" }], sends("ab"), 'accepts any), got "b"'],
  [[{ receive: "hunter2", secret: true }], sends("hunter3"), "the secret differs"],
  [[{ receive: "hunter2" }], secretly("hunter3"), "the secret differs"],
  [[{ receive: "hunter2", secret: true }], {}, "expected a secret, but"],
  [[{ receive: /hunter2/ }], secretly("hunter3\n"), "expected a secret line, got another"],
  [[], secretly("hunter3"), "got a secret"],
])("refuses input that departs from %j", async (steps, options, message) => {
  const error = await rejection(runTool({ steps }, options));
  expect(error).toBeInstanceOf(MockUnexpectedInputError);
  expect(error.message).toContain(message);
  expect(error.message).not.toContain("hunter");
  expect(error.result).toMatchObject({ outcome: "input_failure", sessionReusable: true });
});

test("a mismatch rejects a pending expect", async () => {
  const { shell } = await mockTool({ steps: [{ receive: "yes\n" }, { emit: "done" }] });
  const handle = shell.submit(TOOL, MANUAL);
  await handle.sendline("no");
  await expect(handle.expect("done")).rejects.toBeInstanceOf(MockUnexpectedInputError);
});

test.each([
  ["EOF that never comes", [{ receiveAny: "rest" }], "manual"],
  ["half a line", [{ receive: /x/ }], new InputPlan([{ send: "x" }, { expect: "never" }])],
])("a standoff over %s is an error", async (_, steps, stdin) => {
  const { shell } = await mockTool({ steps });
  await expect(shell.submit(TOOL, { stdin }).wait()).rejects.toThrow("has stopped sending");
});

test("input matches however sends and steps split it", async () => {
  const split = (data, cuts) => {
    const borders = [0, ...cuts.toSorted((a, b) => a - b), data.length];
    return borders.slice(1).map((end, at) => data.subarray(borders[at], end));
  };
  const cuts = fc.array(fc.nat(40), { maxLength: 5 });
  const property = fc.asyncProperty(
    fc.uint8Array({ minLength: 40, maxLength: 40 }),
    cuts,
    cuts,
    async (data, sent, read) => {
      const steps = [...split(data, read).map((receive) => ({ receive })), { receiveEof: true }];
      expect((await runTool({ steps }, sends(...split(data, sent)))).success).toBe(true);
    },
  );
  await fc.assert(property, { seed: 1 });
});

test("a send that overfills the pipe waits until the command has read enough", async () => {
  const { shell, scenario } = await mockTool({
    steps: [{ receive: "x" }, { advance: 1000 }, { receiveAny: "rest" }],
  });
  await shell.command(TOOL, MANUAL, async (handle) => {
    await handle.send("x".repeat(100_000));
    await handle.send("y");
  });
  expect(scenario.calls.filter((call) => call.type === "send").map((call) => call.time)).toEqual([
    0, 1000,
  ]);
});

test("a command that is not reading holds a stream back, as a pipe does", async () => {
  let produced = 0;
  function* chunks() {
    for (; produced < 1000; produced++) yield Buffer.alloc(65_536);
  }
  const steps = [{ advance: 1000 }, { emit: () => `${produced}` }, { receiveAny: "rest" }];
  const result = await runTool({ steps }, { input: Readable.from(chunks(), { highWaterMark: 1 }) });
  expect(result.json()).toBeLessThan(5);
  expect(result.input).toMatchObject({ state: "submitted", submitted: 65_536_000 });
});

test.each([
  ["text", Buffer.from("é\nid=ID,€ more\nID.")],
  ["binary data", Buffer.from("\xff\nid=ID\0\xfe more\nID\0", "latin1")],
])("%s with a placeholder is received however steps and sends cut it", async (_, data) => {
  const withId = (bytes, id) =>
    Buffer.from(bytes.toString("latin1").replaceAll("ID", id), "latin1");
  const [token, id] = [placeholder("job", "uuid"), randomUUID()];
  const sent = withId(data, id);
  const cuts = [...data.keys()].filter((at) => at > 0 && data[at] !== "D".charCodeAt(0));
  for (const cut of cuts) {
    for (const size of [1, 7, Infinity]) {
      const parts = [data.subarray(0, cut), data.subarray(cut)];
      const steps = parts.map((part) => ({ receive: withId(part, token) }));
      const shell = await open(new MockScenario([{ command: TOOL, steps, stdout: token }]));
      async function* input() {
        for (let at = 0; at < sent.length; at += size) yield sent.subarray(at, at + size);
      }
      expect((await shell.run(TOOL, { input: input() })).text()).toBe(id);
    }
  }
});
