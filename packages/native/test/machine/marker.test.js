import { createMarker, MarkerScanner } from "@shell-next/native";
import fc from "fast-check";
import { expect, test } from "vitest";

const marker = createMarker();
/** Bytes that are full of the marker's beginnings. */
const nearMisses = fc
  .array(
    fc.oneof(
      fc.uint8Array(),
      fc.nat(marker.length - 2).map((n) => marker.subarray(0, n)),
    ),
  )
  .map((parts) => Buffer.concat(parts));

test("markers are found, and nothing else is lost, however the bytes are cut", () => {
  const sizes = fc.array(fc.integer({ min: 1, max: 60 }), { minLength: 1 });
  fc.assert(
    fc.property(fc.array(nearMisses, { minLength: 1 }), sizes, (parts, cuts) => {
      const data = Buffer.concat(parts.flatMap((part) => [marker, part]).slice(1));
      const scanner = new MarkerScanner(marker);
      const found = [[]];
      const deliver = (bytes) => found.at(-1).push(bytes);
      for (let start = 0, turn = 0; start < data.length; turn++) {
        let rest = data.subarray(start, start + cuts[turn % cuts.length]);
        start += rest.length;
        for (rest = scanner.scan(rest, deliver); rest; rest = scanner.scan(rest, deliver)) {
          found.push([]);
        }
      }
      scanner.release(deliver);
      expect(found.map((pieces) => Buffer.concat(pieces))).toEqual(parts);
    }),
    { seed: 17, numRuns: 300 },
  );
});

test("text is never held back", () => {
  const seen = [];
  new MarkerScanner(marker).scan(Buffer.from("Password: é"), (data) => seen.push(String(data)));
  expect(seen).toEqual(["Password: é"]);
});
