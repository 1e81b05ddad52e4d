import { SessionScript } from "@shell-next/core";
import { script } from "@shell-next/powershell";
import { expect, test } from "vitest";
import { codeOf } from "../../src/commands/saved-text.js";

test.for(["@'\nit's\n'@", "# it's\n'a\nb'", '"`"\n"\n', "a `\n b"])(
  "%j saved on Windows is the clean text",
  (clean) => {
    for (const mark of ["", "\ufeff"]) {
      expect(codeOf(new SessionScript(mark + clean.replaceAll("\n", "\r\n")))).toBe(clean);
    }
  },
);

test.for([new SessionScript("'a\r\nb'"), new SessionScript("a\r\nb\n"), script`a\r\n${"b\r\nc"}`])(
  "a carriage return that is data stays (%#)",
  (command) => expect(codeOf(command)).toBe(command.text),
);
