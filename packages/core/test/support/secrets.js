import { createMask } from "@shell-next/core/internal";
import fc from "fast-check";
import { expect } from "vitest";

const AWKWARD = [..."'\"\\`$%^&|<>()!#~,;=@{ \t\n\x01\x1b\x7fé€😀\u0085\u2019\u201c", "\r\n"];

/** Generates secrets whose every telling part is `ZQ`, between characters that quoting changes. */
export const awkwardSecrets = fc
  .array(fc.string({ unit: fc.constantFrom(...AWKWARD), maxLength: 3 }), {
    minLength: 2,
    maxLength: 4,
  })
  .map((parts) => parts.join("ZQ"));

/** Asserts that a text shows one of `awkwardSecrets`, and no longer does once it is masked. */
export function expectHidden(secret, text) {
  expect(text).toContain("ZQ");
  expect(createMask([secret])(text), JSON.stringify(secret)).not.toContain("ZQ");
}
