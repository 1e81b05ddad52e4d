import { describeSystems } from "./support/describe-systems.js";

describeSystems("gVisor");
