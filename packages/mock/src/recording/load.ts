import type { RecordedPlace } from "../matching/call-pool.js";
import type { ScenarioState } from "../scenario/scenario-state.js";
import type { Recording } from "./read.js";

/**
 * Sorts calls into the order that they were recorded in.
 *
 * @param calls - The calls of all sessions. Those outside a pool have no `order`, and stay as they are.
 * @returns The same list.
 */
function sortByOrder<Call extends RecordedPlace>(calls: Call[]): Call[] {
  return calls.sort((left, right) => (left.order ?? 0) - (right.order ?? 0));
}

/**
 * Makes a scenario replay a recording.
 *
 * @param scenario - An empty scenario.
 * @param recording - The recording.
 */
export function loadRecording(scenario: ScenarioState, recording: Recording): void {
  for (const [token, value] of Object.entries(recording.placeholders))
    scenario.bindings.recorded.set(token, value);
  const sessions = recording.sessions.map(({ pool, commands, state }, index) => {
    const orders = sortByOrder([...commands, ...state]).map(({ order }) => order);
    const before = new Map(orders.map((order, at) => [order, order && orders[at - 1]]));
    const place = <Call extends RecordedPlace>(call: Call) => ({
      ...call,
      previous: before.get(call.order),
      session: index + 1,
      pool,
    });
    scenario.pools.push(pool);
    return { commands: commands.map(place), state: state.map(place) };
  });
  for (const expectation of sortByOrder(sessions.flatMap(({ commands }) => commands)))
    scenario.expectations.add(expectation);
  for (const reply of sortByOrder(sessions.flatMap(({ state }) => state)))
    scenario.replies.add({ number: reply.session, pool: reply.pool }, reply);
}
