import type { SessionCapabilities } from "@shell-next/core";
import { BACKGROUND } from "../cases/background.js";
import { CAPTURE } from "../cases/capture.js";
import { CHECKPOINTS } from "../cases/checkpoints.js";
import { CONCURRENCY } from "../cases/concurrency.js";
import { GUARDED } from "../cases/guarded.js";
import { INPUT } from "../cases/input.js";
import { LIFECYCLE } from "../cases/lifecycle.js";
import { OUTPUT } from "../cases/output.js";
import { PRIVATE_FILES } from "../cases/private-files.js";
import { PROMPTS } from "../cases/prompts.js";
import { REFUSALS } from "../cases/refusals.js";
import { RUNNING } from "../cases/running.js";
import { SCRIPTS } from "../cases/scripts.js";
import { STATE } from "../cases/state.js";
import { STOPPING } from "../cases/stopping.js";
import { STREAMS } from "../cases/streams.js";
import { TERMINAL } from "../cases/terminal.js";
import { TEXT } from "../cases/text.js";
import { TRANSFERS } from "../cases/transfers.js";
import type { Capability, CaseGroup, ContractCase } from "./contract-case.js";

/** The whole contract, with the simplest first so that the first failure is the most telling. */
const GROUPS: readonly CaseGroup[] = [
  LIFECYCLE,
  OUTPUT,
  CAPTURE,
  STATE,
  SCRIPTS,
  INPUT,
  PROMPTS,
  CONCURRENCY,
  STOPPING,
  BACKGROUND,
  GUARDED,
  RUNNING,
  CHECKPOINTS,
  TERMINAL,
  STREAMS,
  TEXT,
  TRANSFERS,
  PRIVATE_FILES,
  REFUSALS,
];

/**
 * Picks the tests that apply to a backend.
 *
 * @param capabilities - What the backend says it can do.
 * @returns The groups that have any.
 */
export function selectCases(capabilities: SessionCapabilities): CaseGroup[] {
  const applies = ({ when = {} }: Pick<ContractCase, "when">): boolean =>
    Object.entries(when).every(([name, value]) => capabilities[name as Capability] === value);
  return GROUPS.filter(applies)
    .map((group) => ({ ...group, cases: group.cases.filter(applies) }))
    .filter((group) => group.cases.length > 0);
}
