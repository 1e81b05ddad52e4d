import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { drawChart } from "../../src/report/chart.js";
import { replaceSection, tabulate } from "../../src/report/page.js";

it("replaces only the marked section, and takes its body as text", () => {
  const page = "a\n<!-- x -->\nold\n<!-- /x -->\nb";
  expect(replaceSection(page, "x", "$& $1")).toBe("a\n<!-- x -->\n$& $1\n<!-- /x -->\nb");
  expect(() => replaceSection(page, "y", "")).toThrow('no section marked "y"');
});

it.each(["docs/performance.md", "README.md"])("finds its section in %s", (file) => {
  const page = readFileSync(new URL(`../../../../${file}`, import.meta.url), "utf8");
  expect(replaceSection(page, "speed", "new figures")).toContain("new figures");
});

it("names the peers that win as well as those that lose", () => {
  const timing = (name, value, more) => ({ name, value, p99: value, unit: "ms", ...more });
  const peers = [
    timing("a", 6),
    timing("b", 1),
    timing("floor", 1),
    timing("c", 1, { detail: true }),
  ];
  const rows = [
    { title: "Work", figures: [timing("ours", 2), ...peers] },
    { title: "Memory", figures: [{ value: 3, unit: "MiB" }, ...peers] },
  ];
  expect(tabulate(rows).split("\n").slice(2)).toEqual([
    "| Work | 2 ms | 3× faster than a, 2× slower than b |",
    "| Memory | 3 MiB |  |",
  ]);
});

it("draws bars in proportion, and escapes their labels", () => {
  const figures = [1, 4].map((value) => ({ name: "a<b", value, unit: "ms" }));
  const chart = drawChart([{ title: "Work", figures }]);
  const widths = Array.from(chart.matchAll(/<rect x.*? width="(\d+)"/g), ([, width]) => width);
  expect(widths[1] / widths[0]).toBe(4);
  expect(chart).toContain(">a&#60;b<");
});
