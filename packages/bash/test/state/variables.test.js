import { existsSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { DEFINITIONS, scriptFor } from "./support/generated.js";
import { describeEachShell, variablesOf } from "./support/shells.js";

describeEachShell("copying variables", ({ stateAfter, finalState, reloaded, outputWith }) => {
  test.each(["C", "C.UTF-8"])("keeps generated definitions exactly, in locale %s", (locale) => {
    const property = fc.property(DEFINITIONS, (definitions) => {
      const env = { LANG: locale };
      const state = stateAfter(scriptFor(definitions), { env });
      const copy = reloaded(JSON.parse(JSON.stringify(state)), { env });
      expect(variablesOf(state)).toMatchObject(variablesOf(definitions));
      expect(variablesOf(copy)).toEqual(variablesOf(state));
      expect(copy.aliases.map(({ text }) => text)).toEqual(definitions.aliases);
      const calls = definitions.texts.map((_, n) => `"$BASH" -c f${n}`);
      expect(outputWith(copy, calls.join(";"), { env })).toBe(definitions.texts.join(""));
    });
    fc.assert(property, { seed: 14, numRuns: 6 });
  });

  test("removes what the new shell has and the state lacks", () => {
    const env = { GONE: "1", LOCAL: "2", "BASH_FUNC_gone%%": "() { :; }", "a.b": "3" };
    const state = stateAfter("unset GONE IFS OLDPWD; export -n LOCAL; unset -f gone", { env });
    const script =
      'echo "${GONE-no} ${IFS-no} $LOCAL"; printenv LOCAL; declare -F gone; printenv a.b';
    expect(outputWith(state, script, { env })).toBe("no no 2\n3\n");
  });

  test("copies none of Bash's or the session's own variables, but for their being exported", () => {
    const state = stateAfter(
      "export UID; sn_secret=1; [[ a =~ a ]]; : $RANDOM $SECONDS; true | true",
    );
    const names = state.variables.map(({ name }) => name);
    expect(
      names.filter((name) => /^(BASH(?!_LOAD)|sn_|RANDOM|SECONDS|PIPE|_$)/.test(name)),
    ).toEqual([]);
    expect(outputWith(state, "printenv UID")).toBe(`${process.getuid()}\n`);
  });

  test("runs no value as arithmetic", () => {
    const code = "a[$(: >ran)]";
    const state = stateAfter(`n='${code}'; declare -i n; unset OPTIND; OPTIND='${code}'`);
    expect(outputWith(state, 'echo "$n $OPTIND"')).toBe(`${code} ${code}\n`);
    expect(existsSync(join(state.folder.path, "ran"))).toBe(false);
  });

  test("keeps LC_ALL, and a value of megabytes", () => {
    const state = stateAfter(`export LC_ALL=C.UTF-8; printf -v big '$\\n%.0s' {1..500000}`);
    expect(outputWith(state, "x=\xc3\xa9; echo ${#x} ${#big} $LC_ALL")).toBe("1 1000000 C.UTF-8\n");
  });

  test.each(["exit 3", "set -e; false", ': "${missing:?}"', "set -u; : $missing"])(
    "finds the globals behind the locals after `%s`",
    (ending) => {
      const globals = `X=global Y=(1 2) Z=z; declare -n R=X; declare -A M; declare U; readonly K=k
        shopt -s localvar_unset nocasematch 2>&-; set -a`;
      const functions = `outer() { local X=1 N=1 IFS=x; local -A LM; T=t Z=t inner; }
        inner() { local X Y=2; local -n R=N Q=X; G=made; ${ending}; }`;
      const expected = variablesOf(stateAfter(`${globals}\nG=made`));
      expect(variablesOf(finalState(`${globals}\n${functions}\nouter`))).toEqual(expected);
    },
  );

  test("takes no read-only local for a global", () => {
    const variables = variablesOf(finalState("X=old; f() { local -r X=local N=local; exit; }; f"));
    expect([variables.X, variables.N]).toEqual([undefined, undefined]);
  });
});
