import { bash } from "@shell-next/bash";
import { describeDriverContract } from "@shell-next/contract-tests";
import { BASH_SYNTAX } from "./support/contract-syntax.js";
import { describeEachBash } from "./support/sessions.js";

describeEachBash("the driver contract", (_, executable) => {
  describeDriverContract({
    backend: bash({ executable }),
    syntax: BASH_SYNTAX,
  });
});
