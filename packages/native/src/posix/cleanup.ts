import source from "./cleanup.sh?raw";

/** POSIX `sh` code that defines `clean_up`, which every machine's watcher runs once the host has gone. */
export const CLEANUP_SCRIPT: string = source;
