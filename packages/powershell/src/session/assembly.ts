import { existsSync, writeFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import host from "../host/console/host.cs?raw";
import pipes from "../host/console/pipes.cs?raw";
import standardHandles from "../host/console/standard-handles.cs?raw";
import request from "../host/control/request.cs?raw";
import server from "../host/control/server.cs?raw";
import wire from "../host/control/wire.cs?raw";
import posix from "../host/processes/posix.cs?raw";
import processRun from "../host/processes/process-run.cs?raw";
import windows from "../host/processes/windows.cs?raw";
import cmdlets from "../host/scripts/cmdlets.cs?raw";
import pipelines from "../host/scripts/pipelines.cs?raw";
import programGuard from "../host/scripts/program-guard.cs?raw";
import scriptRun from "../host/scripts/script-run.cs?raw";
import options from "../host/state/options.cs?raw";
import session from "../host/state/session.cs?raw";
import snapshot from "../host/state/snapshot.cs?raw";
import values from "../host/state/values.cs?raw";
import variables from "../host/state/variables.cs?raw";
import usings from "../host/usings.cs?raw";

/** The host's C# files. Only the first has to be first. */
const SOURCES: readonly string[] = [
  usings,
  host,
  pipes,
  standardHandles,
  request,
  server,
  wire,
  processRun,
  posix,
  windows,
  programGuard,
  cmdlets,
  pipelines,
  scriptRun,
  options,
  session,
  snapshot,
  values,
  variables,
];

/**
 * The compiled host, by a file name that holds PowerShell's version. Compiling takes longer than the
 * rest of a start, so it is done once in a process; a cache on disk would outlive its owner.
 */
const assemblies: Map<string, Uint8Array> = new Map();

/** For each executable, settles once its first session has started or failed to. */
const firstStarts: Map<string, Promise<unknown>> = new Map();

/**
 * Lets the first session of an executable start before any other, so that it alone compiles.
 *
 * @param executable - The executable.
 * @param start - Starts a session.
 * @returns What that gives.
 */
export async function startInTurn<Started>(
  executable: string,
  start: () => Promise<Started>,
): Promise<Started> {
  const first = firstStarts.get(executable);
  const starting = first ? first.then(start) : start();
  const forget = (): void => {};
  if (!first) firstStarts.set(executable, starting.then(forget, forget));
  return starting;
}

/**
 * Puts the host where the boot script looks for it: its source, and what was compiled earlier.
 *
 * @param folder - The session's private folder.
 */
export function installHost(folder: string): void {
  for (const [name, content] of [["host.cs", SOURCES.join("\n")] as const, ...assemblies]) {
    // One that is there is left alone, as another shell of the session may be reading it.
    if (!existsSync(join(folder, name))) writeFileSync(join(folder, name), content);
  }
}

/**
 * Keeps the assembly that a session has loaded, for later sessions.
 *
 * @param folder - The session's private folder, in which no script has run yet.
 * @param name - The assembly's file.
 */
export async function keepHost(folder: string, name: string): Promise<void> {
  if (!assemblies.has(name)) assemblies.set(name, await readFile(join(folder, name)));
}
