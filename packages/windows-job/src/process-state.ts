import { win32 as path } from "node:path";
import { phrase, plainError } from "@shell-next/core/internal";
import { loadWin32, type Win32 } from "./win32/api.js";

/** A process's current folder and environment. */
export interface ProcessState {
  readonly cwd: string;
  /** Each name and value. A list is several times quicker to make than a large object. */
  readonly variables: readonly (readonly [string, string])[];
}

/** Reads the state of a process that is not changing it at that moment. */
export type StateReader = (pid: number) => ProcessState;

/** `PROCESS_QUERY_INFORMATION` and `PROCESS_VM_READ`: nothing is ever written. */
const ACCESS: number = 0x400 | 0x10;

/** The classes `ProcessBasicInformation` and `ProcessWow64Information`, and their sizes in bytes. */
const BASIC = { kind: 0, bytes: 48 } as const;
const WOW64 = { kind: 26, bytes: 8 } as const;

/**
 * Byte offsets in 64-bit Windows: of the PEB in the basic information, of the parameters in the PEB,
 * and of the folder's `UNICODE_STRING` and the environment in `RTL_USER_PROCESS_PARAMETERS`.
 */
const OFFSET = { peb: 8, parameters: 0x20, cwdBytes: 0x38, cwd: 0x40, environment: 0x80 } as const;

/** Bytes in a page. A read that stays within one cannot run into memory that is not mapped. */
const PAGE: bigint = 4096n;

/** Copies some of a process's memory. */
type Memory = (address: bigint, bytes: number) => Buffer;

/**
 * Reads an environment block, which an empty entry ends.
 *
 * @param read - The process's memory.
 * @param start - The block's address.
 * @returns The variables, with the hidden ones whose names begin with `=`.
 */
function readEnvironment(read: Memory, start: bigint): [string, string][] {
  const pages: string[] = [];
  let recent = "\0";
  for (let address = start; !recent.includes("\0\0"); address += PAGE - (address % PAGE)) {
    const page = read(address, Number(PAGE - (address % PAGE))).toString("utf16le");
    pages.push(page);
    recent = recent.slice(-1) + page;
  }
  const entries = pages.join("").split("\0");
  return entries.slice(0, entries.indexOf("")).map((entry) => {
    const equals = entry.indexOf("=", 1);
    return [entry.slice(0, equals), entry.slice(equals + 1)];
  });
}

/**
 * Reads a process's state from its process environment block.
 *
 * @param win32 - The system.
 * @param pid - The process.
 * @returns Its state.
 * @throws If it cannot be read, or is a 32-bit process, which keeps its live state in a second block.
 */
export function readProcessState(win32: Win32, pid: number): ProcessState {
  const handle = win32.call("OpenProcess", ACCESS, 0, pid);
  // A failed query leaves zeros, and reading from address zero fails in its turn.
  const query = ({ kind, bytes }: typeof BASIC | typeof WOW64): Buffer => {
    const answer = Buffer.alloc(bytes);
    win32.attempt("NtQueryInformationProcess", handle, kind, answer, bytes, 0);
    return answer;
  };
  const read: Memory = (address, bytes) => {
    const copy = Buffer.alloc(bytes);
    win32.call("ReadProcessMemory", handle, address, copy, bytes, 0);
    return copy;
  };
  try {
    if (query(WOW64).readBigUInt64LE() !== 0n)
      throw plainError(phrase`process ${pid} is a 32-bit program`);
    const peb = query(BASIC).readBigUInt64LE(OFFSET.peb);
    const address = read(peb + BigInt(OFFSET.parameters), 8).readBigUInt64LE();
    const fields = read(address, OFFSET.environment + 8);
    const cwd = read(fields.readBigUInt64LE(OFFSET.cwd), fields.readUInt16LE(OFFSET.cwdBytes));
    return {
      cwd: path.resolve(cwd.toString("utf16le")),
      variables: readEnvironment(read, fields.readBigUInt64LE(OFFSET.environment)),
    };
  } finally {
    win32.attempt("CloseHandle", handle);
  }
}

/**
 * Gives the way to see the folder and environment of a shell that cannot print them exactly.
 *
 * @returns The reader. Anywhere but Windows, it rejects with a `CapabilityError`.
 */
export async function loadStateReader(): Promise<StateReader> {
  const win32 = await loadWin32();
  return (pid) => readProcessState(win32, pid);
}
