import { expect, test } from "vitest";
import { startChild } from "../../src/runner/released-child.js";

test("a child that never gave its id is a startup failure", async () => {
  await expect(startChild({}, async () => 1)).rejects.toMatchObject({ code: "COMMAND_STARTUP" });
});
