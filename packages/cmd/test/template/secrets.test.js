import { script } from "@shell-next/cmd";
import fc from "fast-check";
import { test } from "vitest";
import { awkwardSecrets, expectHidden } from "../../../core/test/support/secrets.js";

test("a secret is hidden however the template quotes it", () => {
  // The template refuses the other characters.
  const secrets = awkwardSecrets.map((secret) => secret.replace(/[\p{Cc}"!]/gu, ""));
  const property = fc.property(secrets, (secret) => {
    for (const command of [script`echo ${secret}`, script`tool ${secret} "${secret}"`])
      expectHidden(secret, command.text);
  });
  fc.assert(property, { seed: 24, numRuns: 200 });
});
