import { bash } from "@shell-next/bash";
import { SessionScript, useShellSession } from "@shell-next/core";
import { localMachine } from "@shell-next/native";
import { expect, onTestFinished, test } from "vitest";
import { needs } from "../../../../scripts/test/tools.js";

const machine = {
  name: "one that hides other users' processes",
  async connect(prefix) {
    const connection = await localMachine.connect(prefix);
    return { ...connection, processes: { ...connection.processes, hidesOthers: true } };
  },
};

test("where a daemon could hide, no report claims containment", needs("bash"), async () => {
  const shell = await useShellSession({ backend: bash({ machine }) });
  onTestFinished(() => shell.close());
  const stop = async (traps, softStop) => {
    const script = new SessionScript(`sh -c '${traps}; echo go; exec sleep 60'`);
    const handle = await shell.background(script, { timeouts: { softStop } });
    await handle.expect("go");
    await handle.stop();
    const { forced, contained } = (await handle.wait()).cleanup;
    return [forced, contained];
  };
  expect(shell.capabilities).toMatchObject({ processContainment: false, softStop: true });
  expect((await shell.run(new SessionScript("true"))).cleanup.contained).toBeNull();
  expect(await stop(":", 30_000)).toEqual([false, false]);
  expect(await stop('trap "" INT TERM', 50)).toEqual([true, false]);
  expect(await shell.close()).toMatchObject({ contained: false, errors: [] });
});
