import { createPosixPlatform } from "@shell-next/native";

export const posixPlatform = createPosixPlatform();
