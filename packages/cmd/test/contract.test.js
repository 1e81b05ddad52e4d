import { cmd } from "@shell-next/cmd";
import { describeDriverContract } from "@shell-next/contract-tests";
import { describe } from "vitest";
import { needs } from "../../../scripts/test/tools.js";

describe("cmd", needs("windows"), () => {
  describeDriverContract({
    backend: cmd(),
    syntax: {
      print: (word) => `echo ${word}`,
      setEnv: (name, word) => `set ${name}=${word}`,
      exit: (code) => `exit ${code}`,
      // A guarded script's own `exit` is rewritten, and one behind `call` is not.
      endShell: () => "call :end\n:end\nexit 4",
    },
  });
});
