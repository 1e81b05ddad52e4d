import { SessionScript, useShellSession } from "@shell-next/core";
import { defineCapabilities } from "@shell-next/core/driver";
import { ManagedSession } from "@shell-next/core/internal";
import { onTestFinished } from "vitest";
import { ManualClock } from "./manual-clock.js";

export const ALL_CAPABILITIES = Object.fromEntries(
  Object.keys(defineCapabilities({})).map((name) => [name, true]),
);

export const job = new SessionScript("job");

export const never = () => new Promise(() => {});

/** A driver's command that does nothing until the test moves it. `log` holds what it was told. */
class PuppetCommand {
  log = [];
  stdin = [];
  #exit = deferred();

  constructor(request, observer) {
    this.request = request;
    this.observer = observer;
  }

  prepare() {}

  execute() {
    this.log.push("execute");
    if (this.request.background) this.observer.detached();
    return this.#exit.promise;
  }

  async write(data) {
    this.stdin.push(Buffer.from(data).toString());
    return data.length;
  }

  closeStdin() {
    this.log.push("closeStdin");
  }

  setPaused(paused) {
    this.log.push(paused ? "pause" : "resume");
  }

  softStop() {
    this.log.push("softStop");
    this.exit(130, { containment: { contained: true } });
  }

  async forceStop() {
    this.log.push("forceStop");
    this.endStreams();
    return { contained: true };
  }

  resize(size) {
    this.log.push(size);
  }

  release() {
    this.log.push("release");
  }

  /** Writes output from a buffer that is then reused, as a real transport's is. */
  emit(data, stream = this.request.streams[0], logicalStream = undefined) {
    const borrowed = Buffer.from(data);
    this.observer.output(stream, borrowed, logicalStream);
    borrowed.fill(0x3f);
  }

  endStreams() {
    for (const stream of this.request.streams) this.observer.ended(stream, "eof");
  }

  /** Gives the status while the streams stay open. */
  status(code, extra) {
    this.#exit.resolve({ status: { code }, ...extra });
  }

  exit(code = 0, extra = {}) {
    this.endStreams();
    this.status(code, extra);
  }
}

export function deferred() {
  const parts = {};
  parts.promise = new Promise((resolve, reject) => Object.assign(parts, { resolve, reject }));
  return parts;
}

/**
 * Makes a configuration over a driver that the test moves by hand. `command`, `driver`, `backend` and
 * `runtime` replace members of those parts; the rest is configuration.
 */
export function puppet({ command, driver, backend, capabilities, runtime, ...config } = {}) {
  const rig = { clock: new ManualClock(), commands: [], closes: [], calls: [], command };
  const environment = {};
  let cwd = "/";
  rig.driver = {
    createCommand(request, observer) {
      rig.last = Object.assign(new PuppetCommand(request, observer), rig.command);
      rig.commands.push(rig.last);
      return rig.last;
    },
    chdir: async (path) => {
      cwd = path;
    },
    setEnv: async (name, value) => {
      if (value === undefined) delete environment[name];
      else environment[name] = value;
    },
    getCwd: async () => cwd,
    getEnv: async (name) => environment[name],
    getEnvironment: async () => ({ ...environment }),
    ping: async () => {},
    close: async (graceMs) => {
      rig.closes.push(graceMs);
      return { contained: true, forced: false };
    },
    ...driver,
  };
  rig.config = {
    backend: {
      name: "puppet",
      capabilities: defineCapabilities({ ...ALL_CAPABILITIES, ...capabilities }),
      open: async (context) => {
        rig.context = context;
        return rig.driver;
      },
      ...backend,
    },
    _sessionCls: class extends ManagedSession {
      constructor(given) {
        super(given, { clock: rig.clock, record: (call) => rig.calls.push(call), ...runtime });
      }
    },
    ...config,
  };
  return rig;
}

/** Opens a `puppet` session, which is closed when the test ends. */
export async function openPuppet(options) {
  const rig = puppet(options);
  rig.shell = await useShellSession(rig.config);
  onTestFinished(async () => {
    void rig.shell[Symbol.asyncDispose]();
    await rig.clock.advance(600_000);
  });
  return rig;
}

/** Runs one command that writes the given pieces and exits. */
export async function resultOf(pieces, { code = 0, config, ...options } = {}) {
  const rig = await openPuppet(config);
  const running = rig.shell.run(job, options);
  for (const piece of pieces) rig.last.emit(...(Array.isArray(piece) ? piece : [piece]));
  rig.last.exit(code);
  return running;
}

/** Resolves to what a promise rejects with. */
export const rejection = (promise) =>
  promise.then(
    (value) => Promise.reject(new Error(`Expected a rejection, got ${value}`)),
    (error) => error,
  );

export async function collect(iterable) {
  const items = [];
  for await (const item of iterable) items.push(item);
  return items;
}
