import type { SessionCapabilities } from "@shell-next/core";
import type { Trial } from "./trial.js";

/** The name of a capability. */
export type Capability = keyof SessionCapabilities;

/** One test of the contract. */
export interface ContractCase {
  readonly name: string;
  /** The values that these capabilities must have for the test to apply. */
  readonly when?: Partial<SessionCapabilities>;
  run(trial: Trial): Promise<void>;
}

/** Tests that a report shows under one heading. */
export interface CaseGroup extends Pick<ContractCase, "name" | "when"> {
  readonly cases: readonly ContractCase[];
}
