// Stands in for vitest, with its own assertions, in a bundle that any runtime can run on any system.
import { customMatchers, JestAsymmetricMatchers, JestChaiExpect, JestExtend } from "@vitest/expect";
import { fn, restoreAllMocks, spyOn } from "@vitest/spy";
import * as chai from "chai";

const TIMEOUT_MS = 90_000;
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

for (const plugin of [JestExtend, JestChaiExpect, JestAsymmetricMatchers]) {
  chai.use(plugin);
}
export const expect = Object.assign((value, label) => chai.expect(value, label), chai.expect);
chai.expect.extend(expect, customMatchers);

const newSuite = (name) => ({ name, children: [], before: [], after: [] });
const root = newSuite("");
let current = root;
const cleanups = [];

export function describe(name, ...rest) {
  const parent = current;
  current = newSuite(name);
  parent.children.push(current);
  rest.at(-1)();
  current = parent;
}
export const test = (name, run) => current.children.push({ name, run });
export const it = test;
export const beforeAll = (hook) => current.before.push(hook);
export const afterAll = (hook) => current.after.push(hook);
export const onTestFinished = (hook) => cleanups.unshift(hook);

export const vi = {
  fn,
  spyOn,
  restoreAllMocks,
  stubEnv(name, value) {
    const set = (text) =>
      text === undefined ? delete process.env[name] : Object.assign(process.env, { [name]: text });
    const before = process.env[name];
    set(value);
    onTestFinished(() => set(before));
  },
  unstubAllEnvs() {},
  async waitFor(check, options = 30_000) {
    const deadline = Date.now() + (options.timeout ?? options);
    for (;;) {
      try {
        return await check();
      } catch (error) {
        if (Date.now() > deadline) throw error;
        await sleep(10);
      }
    }
  },
};

async function attempt(run) {
  let timer;
  const late = new Promise((_, reject) => {
    timer = setTimeout(() => reject(new Error("timed out")), TIMEOUT_MS);
  });
  try {
    await Promise.race([run(), late]);
  } finally {
    clearTimeout(timer);
    for (const cleanup of cleanups.splice(0)) await cleanup();
  }
}

/** Runs the tests whose full names `isWanted` accepts, and prints one line of JSON for each. */
export async function runAll(isWanted, suite = root, path = "") {
  for (const hook of suite.before) await hook();
  for (const child of suite.children) {
    const name = `${path}${child.name}`;
    if (child.children) await runAll(isWanted, child, `${name} > `);
    else if (isWanted(name)) {
      const error = await attempt(child.run).catch(
        (thrown) => `${thrown.message} ${JSON.stringify(thrown.actual)}`,
      );
      console.log(JSON.stringify({ name, error }));
    }
  }
  for (const hook of suite.after) await hook();
}
