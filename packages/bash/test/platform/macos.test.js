import { describeSystems } from "./support/describe-systems.js";

describeSystems("the macOS model", "the macOS model, with ps denied");
