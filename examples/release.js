// Releases the npm package in the current folder: checks, bumps, packs and tags. It publishes nothing.
// Usage: node release.js [patch|minor|major]
import { bash, script } from "@shell-next/bash";
import { argv, useShellSession } from "@shell-next/core";

const bump = process.argv[2] ?? "patch";

await useShellSession(
  { backend: bash(), defaults: { check: true, timeout: 300_000 } },
  async (shell) => {
    const changes = await shell.run(argv`git status --porcelain`);
    if (changes.text()) throw new Error(`Commit these first:\n${changes.text()}`);

    await shell.run(argv`npm test`, { tee: true });
    const tag = (await shell.run(argv`npm version ${bump} --no-git-tag-version`)).text();
    const [packed] = (await shell.run(argv`npm pack --json`)).json();

    // The shell asks at the user's own terminal. Where there is none, as in CI, the answer is piped in.
    const question = `Tag ${tag} with ${packed.filename} (${packed.entryCount} files)? [y/N] `;
    const user = process.stdin.isTTY
      ? { terminal: "inherit" }
      : { input: process.stdin, tee: true };
    const answer = await shell.run(
      script`printf %s ${question}; read -r reply; [[ $reply == [yY]* ]]`,
      { ...user, check: false },
    );

    if (answer.success) {
      await shell.run(script`git commit --quiet --all -m ${`Release ${tag}`} && git tag ${tag}`);
      console.log(`Tagged ${tag}`);
    } else {
      await shell.run(script`git checkout --quiet -- . && rm -- ${packed.filename}`);
      console.log("Nothing was released");
    }
  },
);
