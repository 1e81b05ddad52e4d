import { Roster } from "@shell-next/core/internal";
import { expect, test } from "vitest";

test("keeps its items in order, and a list already read does not change", () => {
  const roster = new Roster();
  for (const item of "abc") roster.add(item);
  const { items } = roster;
  expect([roster.delete("b"), roster.delete("b")]).toEqual([true, false]);
  expect([roster.size, roster.find((item) => item < "d")]).toEqual([2, "c"]);
  expect([items, roster.takeAll(), roster.items]).toEqual([["a", "b", "c"], ["a", "c"], []]);
  roster.add("last");
  expect([roster.delete("last"), roster.size]).toEqual([true, 0]);
});
