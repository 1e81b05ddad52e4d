import { bash } from "@shell-next/bash";
import { localMachine } from "@shell-next/native";
import { expect, test } from "vitest";
import { describeEachBash, openSession } from "../support/sessions.js";

const machine = {
  name: "one whose FIFOs report no end",
  connect: async (prefix) => ({ ...(await localMachine.connect(prefix)), hidesInputEnd: true }),
};

describeEachBash("where a FIFO's end is hidden", (_, executable) => {
  test("input comes through an ordinary pipe", async () => {
    const { text } = await openSession({ backend: bash({ executable, machine }) });
    for (const isolated of [false, true]) {
      const script = "cat; [[ $(readlink /dev/fd/0) != /* ]]";
      expect(await text(script, { input: "all of it", isolated })).toBe("all of it");
    }
  });
});
