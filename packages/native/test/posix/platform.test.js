import { fileURLToPath } from "node:url";
import { needs } from "../../../../scripts/test/tools.js";
import { describePlatform } from "../support/platform-suite.js";
import { posixPlatform } from "../support/posix-platform.js";

describePlatform("posixPlatform", posixPlatform, {
  from: fileURLToPath(new URL("../support/posix-platform.js", import.meta.url)),
  options: needs("posix"),
});
