import { type Check, checkName, fieldsOf } from "@shell-next/core/internal";

/** Accepts the options that every native backend takes. */
export const checkBackendOptions: Check<{ readonly executable?: string }> = fieldsOf({
  executable: checkName,
});
