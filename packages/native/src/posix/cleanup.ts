import source from "./cleanup.sh?raw";

/** The name by which a watcher shows in the list of processes. Linux keeps 15 characters of one. */
export const WATCHER_NAME = "shellnext-watch";

/** POSIX `sh` code that defines `clean_up`, which every machine's watcher runs once the host has gone. */
export const CLEANUP_SCRIPT: string = `watcher_name=${WATCHER_NAME}\n${source}`;
