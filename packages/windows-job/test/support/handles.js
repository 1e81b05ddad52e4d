// Counts what this Windows process holds, by asking Windows directly rather than the product.
import { createRequire } from "node:module";

/** Handles are multiples of four, given out lowest first; a test process stays far below this. */
const LAST_HANDLE = 16_384;
/** `TH32CS_SNAPPROCESS`, and the size and fields of `PROCESSENTRY32W`. */
const SNAP_PROCESSES = 2;
const ENTRY = { bytes: 568, pid: 8, threads: 28, parent: 32, name: 44 };

let ffi;

/** Calls a function with integers and buffers, and returns its 32-bit result. */
export function callWindows(library, funcName, ...args) {
  ffi ??= createRequire(import.meta.url)("ffi-rs");
  ffi.open({ library, path: `${library}.dll` });
  const { BigInt: integer, U8Array, I32 } = ffi.DataType;
  return ffi.load({
    library,
    funcName,
    retType: I32,
    paramsType: args.map((value) => (Buffer.isBuffer(value) ? U8Array : integer)),
    paramsValue: args.map((value) => (Buffer.isBuffer(value) ? value : BigInt(value))),
  });
}

const kernel32 = (...call) => callWindows("kernel32", ...call);

/** The number of open handles. Wine's `GetProcessHandleCount` is always zero, so each is probed. */
export function countHandles() {
  const flags = Buffer.alloc(4);
  let count = 0;
  for (let handle = 4; handle <= LAST_HANDLE; handle += 4) {
    if (kernel32("GetHandleInformation", handle, flags)) count++;
  }
  return count;
}

/** Every process, with its `pid`, `parent`, `name` and number of `threads`. */
export function listProcesses() {
  const snapshot = kernel32("CreateToolhelp32Snapshot", SNAP_PROCESSES, 0);
  const entry = Buffer.alloc(ENTRY.bytes);
  entry.writeUInt32LE(ENTRY.bytes);
  const processes = [];
  for (let step = "First"; kernel32(`Process32${step}W`, snapshot, entry); step = "Next") {
    processes.push({
      pid: entry.readUInt32LE(ENTRY.pid),
      parent: entry.readUInt32LE(ENTRY.parent),
      threads: entry.readUInt32LE(ENTRY.threads),
      name: entry.toString("utf16le", ENTRY.name).split("\0")[0],
    });
  }
  kernel32("CloseHandle", snapshot);
  return processes;
}

/**
 * Notes the processes that run now, and returns a test for any other. Ids are reused, so an old
 * orphan can name one of ours as its parent.
 */
export function watchNewcomers() {
  const identify = ({ pid, parent, name }) => `${pid} ${parent} ${name}`;
  const known = new Set(listProcesses().map(identify));
  return (entry) => !known.has(identify(entry));
}

/** The number of threads in this process. */
export const countThreads = () => listProcesses().find(({ pid }) => pid === process.pid).threads;

/** The running children of a process, their children, and so on. */
export function listDescendants(pid = process.pid) {
  const processes = listProcesses();
  const family = new Map([[pid, undefined]]);
  for (const parent of family.keys()) {
    for (const each of processes) if (each.parent === parent) family.set(each.pid, each);
  }
  family.delete(pid);
  return [...family.values()];
}
