import { script } from "@shell-next/powershell";
import fc from "fast-check";
import { test } from "vitest";
import { awkwardSecrets, expectHidden } from "../../../core/test/support/secrets.js";

test("a secret is hidden however the template quotes it", () => {
  const property = fc.property(awkwardSecrets, (secret) => {
    for (const command of [
      script`Write-Output ${secret} "${secret}" '${secret}'`,
      script`Write-Output @"\n${secret}\n"@`,
      script`Write-Output @'\n${secret}\n'@`,
    ])
      expectHidden(secret, command.text);
  });
  fc.assert(property, { seed: 23, numRuns: 200 });
});
