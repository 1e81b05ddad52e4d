import { createPosixPlatform } from "@shell-next/native";
import { expect, onTestFinished, test } from "vitest";
import { needs } from "../../../../scripts/test/tools.js";
import { JobStatus } from "../../src/command/job.js";

test("a job whose supervisor never came is a startup failure", needs("posix"), async () => {
  const enclosure = await createPosixPlatform().open();
  onTestFinished(() => enclosure.dispose());
  const status = await JobStatus.open(enclosure);
  await expect(status.started()).rejects.toMatchObject({ code: "COMMAND_STARTUP" });
});
