import { Readable } from "node:stream";
import { inspect } from "node:util";
import { ConfigurationError, InputError, InputPlan, InteractionError } from "@shell-next/core";
import { describe, expect, test } from "vitest";
import { settle } from "../support/manual-clock.js";
import { deferred, job, never, openPuppet } from "../support/puppet.js";

describe("a plan", () => {
  const login = new InputPlan([
    { expect: "Name: " },
    { sendline: "Ada" },
    { expect: /Key\?/, stream: "stderr", timeout: 50 },
    { send: Buffer.from("k3y-value\n"), secret: true },
  ]);

  test("waits for each prompt, and then closes stdin", async () => {
    const rig = await openPuppet();
    const running = rig.shell.run(job, { stdin: login });
    rig.last.emit("Na");
    await settle();
    expect(rig.last.stdin).toEqual([]);
    rig.last.emit("me: Key?");
    await settle();
    expect(rig.last.stdin).toEqual(["Ada\n"]);
    rig.last.emit("Key? bad key k3y-value.", "stderr");
    await settle();
    rig.last.exit(1);
    const result = await running;
    expect(result.input).toEqual({
      mode: "plan",
      state: "submitted",
      accepted: 14,
      submitted: 14,
      closed: true,
    });
    expect(result.error.message + inspect(result)).not.toContain("k3y-value");
  });

  test("fails as soon as the program exits, naming the step, pattern and output", async () => {
    const rig = await openPuppet();
    const running = rig.shell.run(job, { stdin: login });
    rig.last.emit("Usage: tool\n");
    rig.last.exit(2);
    const result = await running;
    expect(result).toMatchObject({
      outcome: "input_failure",
      status: { code: 2 },
      input: { state: "failed" },
      sessionReusable: true,
    });
    expect(result.error).toBeInstanceOf(InteractionError);
    expect(result.error.message).toMatch(
      /step 1 .*"Name: " did not come on stdout or stderr before .*\n {2}Usage: tool/,
    );
  });

  test("a step's timeout stops the command", async () => {
    const rig = await openPuppet();
    const running = rig.shell.run(job, { stdin: login });
    rig.last.emit("Name: ");
    await rig.clock.advance(50);
    expect((await running).error.message).toMatch(
      /step 3 .*\/Key\\\?\/ did not come on stderr within 50 ms. Recent output: none/,
    );
    expect(rig.last.log).toEqual(["execute", "softStop", "release"]);
  });

  test("the execution deadline stands as the reason, and stops the input", async () => {
    const rig = await openPuppet({
      command: {
        softStop() {
          this.emit("Name: ");
          this.exit(130);
        },
      },
    });
    const running = rig.shell.run(job, { stdin: login, timeout: 5 });
    await rig.clock.advance(5);
    expect(await running).toMatchObject({
      outcome: "timeout",
      input: { state: "aborted", accepted: 0 },
      secondaryErrors: [],
    });
    expect(
      await rig.shell.submit(job, { stdin: login, signal: AbortSignal.abort() }).stop(),
    ).toMatchObject({ input: { state: "aborted" } });
  });

  test("a stop while it waits for a prompt is no failure of the plan", async () => {
    const rig = await openPuppet();
    const handle = rig.shell.submit(job, { stdin: login });
    await settle();
    expect(await handle.stop()).toMatchObject({ outcome: "stopped", secondaryErrors: [] });
  });

  test("a last prompt is found in output that arrives with the exit", async () => {
    const rig = await openPuppet();
    const running = rig.shell.run(job, {
      stdin: new InputPlan([{ closeStdin: true }, { expect: "a" }, { expect: "b" }]),
    });
    await settle();
    rig.last.emit("ab");
    rig.last.exit(0);
    expect((await running).success).toBe(true);
  });

  test.each([
    [[{ closeStdin: true }, { send: "a" }], "steps[1] sends after steps[0]"],
    [[{ send: "a", expect: "b" }], "Unknown option steps[0].send"],
    [[{ wait: 1 }], "an expect, send, sendline or closeStdin step"],
    [[{ closeStdin: false }], "must be true"],
    [[{ expect: "" }], "from 1 to 65536 bytes"],
    [[{ expect: "é".repeat(40_000) }], "from 1 to 65536 bytes"],
    [[{ expect: [] }], "at least one pattern"],
    ["abc", "must be an array"],
  ])("refuses bad steps: %#", (steps, message) => {
    expect(() => new InputPlan(steps)).toThrow(ConfigurationError);
    expect(() => new InputPlan(steps)).toThrow(message);
  });

  test("shows no data", () => {
    expect(inspect(login)).toBe("InputPlan { steps: [ 'expect', 'sendline', 'expect', 'send' ] }");
    expect(JSON.stringify(login)).not.toContain("Ada");
  });
});

describe("option input", () => {
  test.each([
    ["text", () => "ab"],
    ["bytes", () => new Uint8Array([97, 98])],
    ["a Node stream", () => Readable.from(["a", Buffer.from("b")])],
    ["a web stream", () => new Blob(["ab"]).stream()],
  ])("sends %s, then EOF", async (_, make) => {
    const rig = await openPuppet({
      command: {
        closeStdin() {
          this.exit(0);
        },
      },
    });
    const result = await rig.shell.run(job, { input: make() });
    expect(result.input).toEqual({
      mode: "stream",
      state: "submitted",
      accepted: 2,
      submitted: 2,
      closed: true,
    });
    expect(rig.last.stdin.join("")).toBe("ab");
  });

  test("reads no further than the transport has taken, and ends the source", async () => {
    const [stuck, seen] = [deferred(), []];
    async function* source() {
      try {
        for (;;) yield String(seen.push("piece"));
      } finally {
        seen.push("ended");
      }
    }
    const rig = await openPuppet({
      command: { write: () => stuck.promise, release: () => stuck.resolve(0) },
    });
    const running = rig.shell.run(job, { input: source() });
    await settle();
    rig.last.exit(0);
    expect(await running).toMatchObject({ success: true, input: { state: "partial" } });
    await settle();
    expect(seen).toEqual(["piece", "ended"]);
  });

  test("a silent source does not hold the result back", async () => {
    const rig = await openPuppet();
    const late = deferred();
    const stream = new Readable({ read: never });
    for (const input of [
      stream,
      (async function* () {
        yield late.promise;
      })(),
    ]) {
      const running = rig.shell.run(job, { input });
      await settle();
      rig.last.exit(0);
      expect(await running).toMatchObject({
        success: true,
        input: { state: "partial" },
        secondaryErrors: [],
      });
    }
    late.resolve("late");
    await settle();
    expect([stream.destroyed, rig.last.stdin]).toEqual([false, []]);
  });

  test("a source that fails while queued stops the command without EOF", async () => {
    const rig = await openPuppet({ concurrency: "queue" });
    const first = rig.shell.submit(job);
    const input = new Readable({ read: never });
    const running = rig.shell.run(job, { input });
    input.destroy(new Error("ENOENT"));
    await settle();
    await first.stop();
    const result = await running;
    expect(result.error).toBeInstanceOf(InputError);
    expect([result.outcome, result.error.cause.message, rig.last.log]).toEqual([
      "input_failure",
      "ENOENT",
      ["execute", "softStop", "release"],
    ]);
  });

  test("a piece that is not text or bytes is refused", async () => {
    const rig = await openPuppet();
    await expect(rig.shell.run(job, { input: Readable.from([{}]) })).rejects.toThrow(
      "Each piece of input",
    );
  });

  test("a command that never starts leaves the source unread", async () => {
    const rig = await openPuppet({ command: { prepare: () => Promise.reject(new Error("no")) } });
    const input = Readable.from(["kept"]);
    expect((await rig.shell.run(job, { input })).input.state).toBe("aborted");
    expect(await input.toArray()).toEqual(["kept"]);
  });
});
