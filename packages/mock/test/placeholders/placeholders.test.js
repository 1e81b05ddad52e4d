import { randomUUID } from "node:crypto";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { ConfigurationError, MockUnexpectedInputError } from "@shell-next/core";
import { placeholder } from "@shell-next/mock";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Bindings } from "../../src/placeholders/bindings.js";
import { MANUAL, mock, mockTool, program, rejection, script, TOOL } from "../support/sessions.js";

const ID = placeholder("job", "uuid");
const NAME = placeholder("name");

test("a placeholder is bound by a command, and filled into output, state and later commands", async () => {
  const steps = [{ chdir: `/jobs/${ID}` }, { setEnv: { JOB: ID, GONE: undefined } }];
  const { shell, scenario } = await mock([
    { command: script(`start ${ID}`), steps, stdout: `started ${ID}`, stderr: () => `é ${ID}` },
    { command: /^list/, stdout: Buffer.from(`\xff${ID}`, "latin1") },
    { command: program("stop", `--id=${ID}`), startupFailure: `no job ${ID}` },
  ]);
  const id = randomUUID();
  expect(scenario.fill(ID)).toBe(ID);
  const started = await shell.run(script(`start ${id}`));
  expect([started.text(), started.stderrStr()]).toEqual([`started ${id}`, `é ${id}`]);
  expect([await shell.getCwd(), await shell.getEnv("JOB")]).toEqual([`/jobs/${id}`, id]);
  expect((await shell.run(program("list"))).stdout.tail.toString("latin1")).toBe(`\xff${id}`);
  await expect(shell.run(program("stop", `--id=${randomUUID()}`))).rejects.toThrow(
    `args[0]: expected "--id=${id}"`,
  );
  expect((await shell.run(program("stop", `--id=${id}`))).error.message).toContain(`no job ${id}`);
  expect(scenario.fill(`job ${ID}`)).toBe(`job ${id}`);
  scenario.assertCalled(program("stop", `--id=${ID}`), { times: 1 });
});

test("an expectation that is used again binds again, and each job keeps its own value", async () => {
  const command = program("cp", NAME, `${NAME}.bak`);
  const { shell } = await mock([{ command, steps: [{ advance: 10 }], stdout: NAME, times: 3 }]);
  const first = await shell.background(program("cp", "a", "a.bak"));
  const second = await shell.background(program("cp", "b", "b.bak"));
  expect([(await first.wait()).text(), (await second.wait()).text()]).toEqual(["a", "b"]);
  await expect(shell.run(program("cp", "c", "d.bak"))).rejects.toThrow("unexpected command");
});

test("one that only output has stays as it is, and the app may pass it on", async () => {
  const { shell } = await mock([{ command: TOOL, stdout: ID }, { command: program("use", ID) }]);
  expect((await shell.run(program("use", (await shell.run(TOOL)).text()))).success).toBe(true);
});

test.each([
  ["text", ["a b\n'c'"], [""]],
  ["id", ["aB3xY9"], ["a-b", ""]],
  ["uuid", [randomUUID(), randomUUID().toUpperCase()], ["1234", `${randomUUID()}0`]],
  [
    "time",
    [`${Date.now()}`, "0", new Date().toISOString(), "2031-02-03", "20310203-040506"],
    ["noon", "2031-02"],
  ],
  ["time", [`${new Date()}`, new Date().toUTCString(), "2031-02-03T04-05-06-789Z"], []],
  ["tmpdir", [tmpdir()], ["/home"]],
  ["tempPath", [join(tmpdir(), "app.v1-aB3xY9")], [tmpdir(), join(tmpdir(), "a", "b"), "/srv/a"]],
])("kind %s takes %j, and not %j", (kind, taken, refused) => {
  const fits = (value) =>
    new Bindings().bind([`(${placeholder("x", kind)}.tar)`], [`(${value}.tar)`], {});
  expect(taken.filter(fits)).toEqual(taken);
  expect(refused.filter(fits)).toEqual([]);
});

test("a bad name or kind is refused", () => {
  for (const args of [[], ["a b"], [""], ["a", "date"]])
    expect(() => placeholder(...args)).toThrow(ConfigurationError);
});

test("a template takes any text that was made from it, and its values make that text again", () => {
  const literal = fc.string({ unit: fc.constantFrom(..."ab-.$(") });
  const value = fc.string({ unit: fc.constantFrom(..."ab-.$("), minLength: 1 });
  const property = fc.property(literal, fc.array(fc.tuple(value, literal)), (head, pairs) => {
    const template = head + pairs.map(([, after], at) => placeholder(`${at}`) + after).join("");
    const text = head + pairs.flat().join("");
    const bindings = new Bindings();
    expect(bindings.bind([template], [text], {})).toBe(true);
    expect(bindings.fill(template)).toBe(text);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test("one placeholder twice in a text is one value", () => {
  const fits = (text) => new Bindings().bind([`${NAME}-${NAME}`], [text], {});
  expect(["a-b-a-b", "a-a", "a-b"].map(fits)).toEqual([true, true, false]);
});

test("a template with thousands of places neither overflows the stack nor searches without end", () => {
  const template = Array.from({ length: 20_000 }, (_, at) => placeholder(`${at}`)).join("a");
  expect(new Bindings().bind([`${template}b`], ["a".repeat(100_000)], {})).toBe(false);
});

describe("in input", () => {
  const send = async (receive, sends, { secret, close } = {}) => {
    const { shell } = await mockTool({ steps: [{ receive, secret }], stdout: NAME });
    const handle = shell.submit(TOOL, MANUAL);
    for (const data of sends) await handle.send(data);
    if (close) await handle.closeStdin();
    return handle.wait();
  };

  test.each([
    [`name: ${NAME}\n`, ["name: Ada\n"]],
    [`name: ${NAME}\nok\n`, ["na", "me: A", "da\no", "k\n"]],
    [`<${NAME}>`, ["<Ad", "a>"]],
  ])("%j binds from %j", async (receive, sends) => {
    expect((await send(receive, sends)).text()).toBe("Ada");
  });

  test.each([
    [`name: ${NAME}\n`, ["age: 36\n"], {}, 'got "age: 36\\n"'],
    [`<${NAME}>`, ["<Ada\n"], {}, 'got "<Ada\\n"'],
    [`<${NAME}>`, ["<Ada"], { close: true }, 'got "<Ada"'],
    [`<${NAME}>`, [], { close: true }, `expected "<${NAME}>", but stdin is closed`],
    [`<${NAME}>`, [], { close: true, secret: true }, "expected a secret, but"],
    [`<${NAME}>\n`, ["Ada\n"], { secret: true }, "the secret differs"],
  ])("%j refuses %j", async (receive, sends, options, message) => {
    const error = await rejection(send(receive, sends, options));
    expect(error).toBeInstanceOf(MockUnexpectedInputError);
    expect(error.message).toContain(message);
  });
});
