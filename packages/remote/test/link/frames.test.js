import { createMarker } from "@shell-next/native";
import fc from "fast-check";
import { expect, test } from "vitest";
import { decodeText, FrameReader } from "../../src/link/frames.js";

const ESCAPED = { "\0": "\\0", "\n": "\\n", "\\": "\\\\" };

test("frames and the bytes between them come out as they went in, however they are cut", () => {
  const token = createMarker();
  const item = fc.record({ id: fc.option(fc.nat()), data: fc.uint8Array({ minLength: 1 }) });
  const encode = ({ id, data }) => {
    if (id === null) return [data];
    const text = [...data].map((byte) => String.fromCharCode(byte)).map((c) => ESCAPED[c] ?? c);
    return [token, Buffer.from(`t${id} ${text.join("")}\n`, "latin1")];
  };
  const flatten = (items) => items.flatMap(({ id, data }) => [...data].map((byte) => [id, byte]));
  fc.assert(
    fc.property(fc.array(item), fc.integer({ min: 1, max: 80 }), (some, size) => {
      const items = [...some, { id: 0, data: Buffer.from("\\n\n\0") }];
      const bytes = Buffer.concat(items.flatMap(encode));
      const seen = [];
      const reader = new FrameReader(token, {
        frame: (_, id, text) => seen.push({ id, data: decodeText(text) }),
        raw: (data) => seen.push({ id: null, data }),
      });
      for (let at = 0; at < bytes.length; at += size) reader.push(bytes.subarray(at, at + size));
      expect(flatten(seen)).toEqual(flatten(items));
    }),
    { seed: 17, numRuns: 300 },
  );
});
