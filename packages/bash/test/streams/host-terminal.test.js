import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { script } from "@shell-next/bash";
import { execa } from "execa";
import { describe, expect, test, vi } from "vitest";
import { needs } from "../../../../scripts/test/tools.js";
import { openSession } from "../support/sessions.js";

const APP = fileURLToPath(new URL("../support/terminal-app.js", import.meta.url));
const VIM = "vim -u NONE -i NONE -n";

/** Runs the app in a real pseudoterminal, and says at the end whether the terminal's modes are as before. */
async function startApp(mode, ...scripts) {
  const { shell, cwd } = await openSession();
  const app = shell.submit(
    script`before=$(stty -g); echo start; ${[process.execPath, APP, mode, ...scripts]}
      echo "app gave $?"; [[ $(stty -g) == "$before" ]] && echo restored`,
    { terminal: { columns: 100, rows: 40 }, stdin: "manual", timeout: 50_000 },
  );
  const shows = (text) =>
    vi.waitFor(async () => expect(await app.screen()).toMatch(text), { timeout: 40_000 });
  const finalScreen = () => app.wait().then(() => app.screen());
  return { app, cwd, shows, finalScreen };
}

describe('terminal: "inherit"', needs("bash", "vim"), () => {
  test("an editor gets the keys and the size, and the screen comes back", async () => {
    const { app, cwd, shows, finalScreen } = await startApp("inherit", `${VIM} note`);
    await shows(/"note" \[New/);
    await app.send("ityped é\x1b");
    await shows(/^typed é(\n~){38}/);
    app.resize({ columns: 60, rows: 12 });
    await vi.waitFor(
      async () => {
        await app.send(":echo &columns . 'x' . &lines\r");
        await app.expect("60x12", { timeout: 1000 });
      },
      { timeout: 30_000 },
    );
    await app.send(":wq\r");
    expect(await finalScreen()).toBe("start\n[exited 0]\napp gave 0\nrestored");
    expect(readFileSync(join(cwd, "note"), "utf8")).toBe("typed é\n");
  });

  test("Ctrl-C ends the command and not the host, and the next command has the terminal", async () => {
    const { app, shows, finalScreen } = await startApp(
      "inherit",
      `sh -c 'echo waiting; exec sleep 60'`,
      'read -rp "Name: " name; echo "hello $name"',
    );
    await shows("waiting");
    await app.send("\x03");
    await shows("Name:");
    await app.send("Ada\r");
    expect(await finalScreen()).toMatch(
      /\[exited 130\]\nName: Ada\nhello Ada\n\[exited 0\]\napp gave 0\nrestored$/,
    );
  });

  test.each([
    ["the editor is killed", "getpid()", "KILL", /\[exited 137\]\napp gave 0/],
    ["the host crashes", "$APP", "USR2", /the app crashed.*app gave 1/s],
    ["the host is terminated", "$APP", "TERM", /app gave 143/],
  ])("the screen and the modes come back when %s", async (_, target, signal, report) => {
    const { app, shows, finalScreen } = await startApp("inherit", `${VIM} note`);
    await shows(/"note" \[New/);
    await app.send(`:call system('kill -${signal} ' . ${target})\r`);
    const screen = await finalScreen();
    expect(screen).toMatch(/^start\n[^~]*\nrestored$/);
    expect(screen).toMatch(report);
  });

  test("a bare line feed moves down without returning", async () => {
    const { finalScreen } = await startApp("inherit", String.raw`stty -opost; printf 'a\nb\r\n'`);
    expect(await finalScreen()).toContain("start\na\n b\n");
  });

  test("a host with no terminal gets an error that says so", async () => {
    const { stderr } = await execa(process.execPath, [APP, "inherit", ":"], { reject: false });
    expect(stderr).toMatch(/CapabilityError: .*is not in a terminal/);
  });
});

describe("input: process.stdin", needs("bash"), () => {
  const ASK = ["first", "second"].map((name) => `echo ${name}?; read -r x; echo "got $x"`);

  test("serves two commands at a terminal, and the host then exits", async () => {
    const { app, shows, finalScreen } = await startApp("stdin", ...ASK);
    for (const name of ["first", "second"]) {
      await shows(`${name}?`);
      await app.sendline(name.toUpperCase());
    }
    expect(await finalScreen()).toMatch(/got FIRST.*got SECOND.*app gave 0/s);
  });

  test("serves two commands from a pipe, and the host exits though the pipe stays open", async () => {
    const app = execa(process.execPath, [APP, "stdin", ...ASK], { timeout: 50_000 });
    for await (const line of app) if (line.endsWith("?")) app.stdin.write(`${line.length}\n`);
    expect((await app).stdout).toMatch(/got 6.*got 7/s);
  });
});
