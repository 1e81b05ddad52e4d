import { describeDriverContract } from "@shell-next/contract-tests";
import { backendWith, backendWithOnly } from "./support/backends.js";
import { createMockHarness } from "./support/contract-harness.js";

// The cases for transfers look at files, and the mock writes none.
const profiles = {
  "every capability but transfers": backendWith({ fileTransfer: false }),
  "no soft stop, as on cmd": backendWith({
    fileTransfer: false,
    softStop: false,
    sessionSurvivalAfterInterruption: false,
    caseInsensitiveEnvironment: true,
    interactivePrivilegeAuthentication: false,
    strictPrivilegedCleanup: false,
    nativeStdinInteraction: false,
  }),
  "programs alone": backendWithOnly({ processCommand: true }),
  "scripts alone": backendWithOnly({ sessionScript: true, softStop: true }),
};

/** The mock hands a state that is not its own to the backend, and these backends have none. */
function checkState() {
  throw new Error("not a state of this backend");
}

for (const [profile, backend] of Object.entries(profiles)) {
  describeDriverContract({
    backend: { ...backend, name: `mock with ${profile}`, checkState },
    harness: () => createMockHarness(backend.capabilities),
  });
}
