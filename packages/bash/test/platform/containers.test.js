import { describeSystems } from "./support/describe-systems.js";

describeSystems(
  "Linux",
  "a BusyBox root folder",
  "Linux without /dev/fd",
  "Linux without /proc",
  "Linux with hidepid",
  "Node as PID 1",
);
