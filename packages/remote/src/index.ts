export type { Machine } from "@shell-next/native";
export { type ContainerOptions, container } from "./launchers/container.js";
export { launcher } from "./launchers/launcher.js";
export { type SshOptions, ssh } from "./launchers/ssh.js";
export type { LinkOptions } from "./machine/machine.js";
