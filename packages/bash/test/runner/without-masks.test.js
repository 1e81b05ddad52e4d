import { bash } from "@shell-next/bash";
import { argv } from "@shell-next/core";
import { localMachine } from "@shell-next/native";
import { describe, expect, test } from "vitest";
import { needs } from "../../../../scripts/test/tools.js";
import { openSession, runSteps, SLOW } from "../support/sessions.js";

/** This machine, with a process table that hides signal masks and outputs, as `ps` does. */
const machine = {
  name: "without masks",
  async connect(...args) {
    const connection = await localMachine.connect(...args);
    const table = connection.processes;
    const processes = {
      ...table,
      async list() {
        const snapshot = await table.list();
        return { ...snapshot, rows: snapshot.rows.map(({ caught, ignored, ...row }) => row) };
      },
      stdoutOf: async (pids) => pids.map(() => undefined),
    };
    return Object.defineProperty(connection, "processes", { value: processes });
  },
};

const open = () => openSession({ backend: bash({ machine }) });

describe("where signal masks are hidden", needs("bash", "linux"), () => {
  test("a subshell costs the session only after an `exec` could have hidden a substitution", async () => {
    const stopped = { stopAt: "go", absent: "after" };
    await runSteps(await open(), [
      {
        script: `x=$(find . -exec true {} + >/dev/null); (echo go; sleep 60; touch after)`,
        ...stopped,
      },
      { script: `${SLOW}; touch "after$(exec >/dev/null; slow)"`, ...stopped, usable: false },
    ]);
  });

  test("an interactive shell is hung up when TERM is due", async () => {
    const { shell } = await open();
    const options = {
      terminal: true,
      stdin: "manual",
      env: { PS1: "ready>" },
      timeouts: { softStop: 4000 },
    };
    const handle = shell.submit(argv`bash --norc`, options);
    await handle.expect("ready>");
    expect((await handle.stop()).cleanup).toMatchObject({ forced: false, contained: true });
  });
});
