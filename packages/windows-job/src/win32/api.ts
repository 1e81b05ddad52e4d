import { CapabilityError } from "@shell-next/core";
import { phrase, plainError } from "@shell-next/core/internal";
import type * as Ffi from "ffi-rs";
import { oneThreadAtATime } from "./thread-lock.js";

/** Every function we call, with the library that exports it. `node` is the running executable. */
const LIBRARY_OF = {
  AssignProcessToJobObject: "kernel32",
  CloseHandle: "kernel32",
  ConvertSidToStringSidW: "advapi32",
  ConvertStringSecurityDescriptorToSecurityDescriptorW: "advapi32",
  CreateDirectoryW: "kernel32",
  CreateJobObjectW: "kernel32",
  CreateNamedPipeW: "kernel32",
  CreateProcessW: "kernel32",
  GetCurrentThreadId: "kernel32",
  GetModuleHandleW: "kernel32",
  GetProcAddress: "kernel32",
  GetProcessTimes: "kernel32",
  GetSystemDirectoryW: "kernel32",
  GetTokenInformation: "advapi32",
  IsProcessInJob: "kernel32",
  LocalFree: "kernel32",
  lstrcpynW: "kernel32",
  NtQueryInformationProcess: "ntdll",
  NtQuerySystemInformation: "ntdll",
  NtSuspendProcess: "ntdll",
  OpenProcess: "kernel32",
  OpenThread: "kernel32",
  PeekNamedPipe: "kernel32",
  QueryFullProcessImageNameW: "kernel32",
  QueryInformationJobObject: "kernel32",
  ReadProcessMemory: "kernel32",
  RegisterWaitForSingleObject: "kernel32",
  SetInformationJobObject: "kernel32",
  TerminateJobObject: "kernel32",
  TerminateProcess: "kernel32",
  UnregisterWaitEx: "kernel32",
  uv_open_osfhandle: "node",
  WaitForSingleObject: "kernel32",
} as const;

/** The addon's name, computed so that a bundler leaves it alone: it cannot inline a binary. */
const ADDON: string = ["ffi", "rs"].join("-");

/** A function that may be called. */
export type Win32Function = keyof typeof LIBRARY_OF;

/** A handle or integer, an address, text to pass as UTF-16, or memory to read or fill. */
export type Win32Argument = number | bigint | string | Buffer;

/** What a call returned. The error fields mean something only after a failure. */
export interface Win32Reply {
  /** The low 32 bits, signed. That is all of a BOOL, an NTSTATUS or a handle. */
  readonly value: number;
  readonly errnoCode: number;
  readonly errnoMessage: string;
}

/** Calls 64-bit Windows, where every integer or pointer argument fills one 8-byte slot. */
export class Win32 {
  readonly #ffi: typeof Ffi;

  /**
   * Opens the libraries and looks up every function. The addon keeps both in one table for all
   * threads, with no lock, so this must run in one at a time. Calls then only read that table.
   *
   * @param ffi - The addon.
   */
  constructor(ffi: typeof Ffi) {
    this.#ffi = ffi;
    for (const library of new Set(Object.values(LIBRARY_OF))) {
      const path = library === "node" ? process.execPath : `${library}.dll`;
      ffi.open({ library: `shell-next:${library}`, path });
    }
    const mismatch = { retType: ffi.DataType.I32, paramsType: [], paramsValue: [0] };
    for (const [funcName, library] of Object.entries(LIBRARY_OF)) {
      try {
        ffi.load({ library: `shell-next:${library}`, funcName, ...mismatch });
      } catch {
        // As intended: it looks the function up, then refuses the arguments and calls nothing.
      }
    }
  }

  /**
   * Calls a function whose failure the caller judges.
   *
   * @param name - The function.
   * @param args - Its arguments; 0 is NULL.
   * @returns Its result and the thread's last error.
   */
  attempt(name: Win32Function, ...args: Win32Argument[]): Win32Reply {
    return this.#invoke(name, this.#ffi.DataType.I32, args) as Win32Reply;
  }

  /**
   * Calls a function that reports failure as 0 or -1.
   *
   * @param name - The function.
   * @param args - Its arguments; 0 is NULL.
   * @returns Its result.
   * @throws An error that names the function and what Windows said.
   */
  call(name: Win32Function, ...args: Win32Argument[]): number {
    const reply = this.attempt(name, ...args);
    if (reply.value === 0 || reply.value === -1) throw win32Error(name, reply);
    return reply.value;
  }

  /**
   * Finds a function that Windows is to call back.
   *
   * @param name - The function.
   * @returns Its address.
   */
  addressOf(name: Win32Function): bigint {
    const { BigInt: address } = this.#ffi.DataType;
    const library = this.#invoke("GetModuleHandleW", address, [LIBRARY_OF[name]]).value as bigint;
    const symbol = Buffer.from(`${name}\0`);
    return this.#invoke("GetProcAddress", address, [library, symbol]).value as bigint;
  }

  /**
   * Makes one call.
   *
   * @param name - The function.
   * @param retType - How to read its result.
   * @param args - Its arguments.
   * @returns Its result and the thread's last error.
   */
  #invoke(name: Win32Function, retType: Ffi.DataType, args: Win32Argument[]): { value: unknown } {
    const { DataType, load } = this.#ffi;
    const values = args.map((value) => {
      if (typeof value === "string") return Buffer.from(`${value}\0`, "utf16le");
      return typeof value === "number" ? BigInt(value) : value;
    });
    return load({
      library: `shell-next:${LIBRARY_OF[name]}`,
      funcName: name,
      retType,
      paramsType: values.map((value) =>
        typeof value === "bigint" ? DataType.BigInt : DataType.U8Array,
      ),
      paramsValue: values,
      errno: true as const,
    });
  }
}

/**
 * Describes a failed call.
 *
 * @param syscall - The function.
 * @param reply - What it returned.
 * @returns An error with `syscall` and `errno`, as Node's own have.
 */
export function win32Error(syscall: Win32Function, reply: Win32Reply): Error {
  const error = plainError(phrase`${syscall} failed: ${reply.errnoMessage}`);
  return Object.assign(error, { syscall, errno: reply.errnoCode });
}

/** The one instance, made on first use so that importing this package loads no addon. */
let loaded: Win32 | undefined;

/**
 * Loads the addon.
 *
 * @returns The way to call Windows.
 * @throws A `CapabilityError` where this is not 64-bit Windows, or the addon is not installed.
 */
export async function loadWin32(): Promise<Win32> {
  const system = `${process.platform} ${process.arch}`;
  if (!/^win32 (x|arm)64$/.test(system)) {
    throw new CapabilityError(
      phrase`the Windows platform needs 64-bit Node on Windows, not ${system}`,
    );
  }
  if (loaded) return loaded;
  const { default: ffi } = await import(/* @vite-ignore */ ADDON).catch((cause: unknown) => {
    throw new CapabilityError(
      phrase`${ADDON}, which calls Windows, did not load. A bundled app needs it installed beside the bundle: npm install ${ADDON}`,
      { cause },
    );
  });
  loaded = await oneThreadAtATime(() => new Win32(ffi));
  return loaded;
}
