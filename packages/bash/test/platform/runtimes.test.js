import { describeSystems } from "./support/describe-systems.js";

describeSystems("Bun", "Deno");
