import { expect, test, vi } from "vitest";
import { job, openPuppet } from "../../support/puppet.js";

test("closing fits the grace period and force into shutdownTimeout", async () => {
  const softStop = vi.fn();
  const rig = await openPuppet({ command: { softStop } });
  await rig.shell.background(job);
  await rig.shell.background(job, { timeouts: { softStop: 500 } });
  rig.shell.submit(job);
  const closing = rig.shell.close();
  expect(softStop.mock.calls).toEqual([[8000], [500], [8000]]);
  await rig.clock.advance(8000);
  expect(await closing).toMatchObject({ broken: false, stopped: 3, forced: true, contained: true });
});

test.each(["closes", "breaks"])(
  "a session with 2,000 jobs %s without work for each pair of them",
  async (end) => {
    const rig = await openPuppet({ runtime: { record: undefined } });
    const jobs = await Promise.all(Array.from({ length: 2000 }, () => rig.shell.background(job)));
    const scans = ["includes", "indexOf", "lastIndexOf", "slice"].map((name) => [
      name,
      Array.prototype[name],
    ]);
    let scanned = 0;
    for (const [name, scan] of scans) {
      Array.prototype[name] = function (...args) {
        scanned += this.length;
        return scan.apply(this, args);
      };
    }
    if (end === "breaks") rig.context.lost(new Error("gone"));
    const report = await rig.shell
      .close()
      .finally(() => Object.assign(Array.prototype, Object.fromEntries(scans)));
    expect(report).toMatchObject({ contained: true, stopped: end === "closes" ? jobs.length : 0 });
    expect(scanned).toBeLessThan(jobs.length * 50);
  },
);
