import { expect, test } from "vitest";
import { keepShellAtExit } from "../../src/syntax/exits.js";

test.for([
  "exit<>",
  "echo a\r\n  @EXIT<> -3 \r\nexit<> %ERRORLEVEL%\r\n",
  'build "a & exit 2" || exit<> 1',
  "if errorlevel 1 exit<> 1",
  'if /i not "%A% b"=="c" (exit<> !code!)',
  "if %N% NEQ 0 (echo failed & exit<> 2)",
  'if not exist "a b" exit<> 4',
])("exit becomes exit /b in %j", (text) => {
  expect(keepShellAtExit(text.replaceAll("<>", ""))).toBe(text.replaceAll("<>", " /b"));
});

test.for([
  "exit /b 1",
  "echo exit 1",
  "echo a ^& exit 1",
  'echo "a & exit 1',
  "echo a ^\r\nexit 1",
  "if exist a echo exit",
  "cmd /c exit 1",
  "exit.bat",
  "for /l %%n in (0,0,1) do (\r\nexit 1\r\n)",
  "call :fail\r\n:fail\r\nexit 1",
  'call "%~f0" again\r\nexit 1',
  `echo ${"x".repeat(8177)} & exit`,
])("nothing changes where that would mean something else (%#)", (text) => {
  expect(keepShellAtExit(text)).toBe(text);
});
