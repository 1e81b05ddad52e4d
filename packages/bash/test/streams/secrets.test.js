import { script } from "@shell-next/bash";
import { SessionScript } from "@shell-next/core";
import fc from "fast-check";
import { test } from "vitest";
import { awkwardSecrets, expectHidden } from "../../../core/test/support/secrets.js";
import { describeEachBash } from "../support/sessions.js";

const PRINTING = new SessionScript(String.raw`
  for LC_ALL in C C.UTF-8; do
    printf '%q\n' "$S" "${"$"}{S@Q}"; declare -p S; echo $S; set | grep -a '^S='
    list=("$S"); declare -p list; sed 's/^/> /' <<<"$S"
    (set -x; : "$S" $S; copy=$S) 2>&1
  done`);

describeEachBash("a secret that Bash prints", (open) => {
  test("is hidden however Bash quotes it", async () => {
    const { shell } = await open();
    for (const secret of fc.sample(awkwardSecrets, { seed: 21, numRuns: 40 })) {
      const result = await shell.run(PRINTING, { env: { S: secret }, isolated: true });
      expectHidden(secret, result.text());
    }
  });
});

test("a secret is hidden however the template quotes it", () => {
  // A heredoc refuses these two.
  const secrets = awkwardSecrets.map((secret) =>
    secret.replaceAll("\x01", "").replaceAll("\x7f", ""),
  );
  const property = fc.property(secrets, (secret) => {
    for (const command of [
      script`echo ${secret} "${secret}" '${secret}' $'${secret}'`,
      script`echo "$(echo ${secret})"`,
      script`cat <<END\n${secret}\n$(echo ${secret})\nEND`,
    ])
      expectHidden(secret, command.text);
  });
  fc.assert(property, { seed: 22, numRuns: 200 });
});
