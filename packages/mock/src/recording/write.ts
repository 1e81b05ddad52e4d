import { PlaceholderDetector } from "../placeholders/detection.js";
import type { Secrets } from "../scenario/secrets.js";
import { FORMAT_VERSION, type Reply } from "./format.js";
import { writeHints } from "./hints.js";
import { Rewriter } from "./rewriter.js";
import type { SessionLog } from "./session-log.js";

/**
 * Finds the pools: sessions of one backend that were open at the same time, directly or through others.
 *
 * @param sessions - All sessions, in the order they were opened.
 * @returns The number of each one's pool, from 1, for those that are in one.
 */
function findPools(sessions: readonly SessionLog[]): Map<SessionLog, number> {
  const groups: SessionLog[][] = [];
  const latest = new Map<string, { members: SessionLog[]; closedAt: number }>();
  for (const session of sessions) {
    let group = latest.get(session.backendKey);
    if (!group || group.closedAt < session.openedAt) {
      group = { members: [], closedAt: 0 };
      groups.push(group.members);
      latest.set(session.backendKey, group);
    }
    group.members.push(session);
    group.closedAt = Math.max(group.closedAt, session.closedAt);
  }
  const pools = groups.filter((members) => members.length > 1);
  return new Map(pools.flatMap((members, at) => members.map((session) => [session, at + 1])));
}

/**
 * Writes a reply.
 *
 * @param reply - The reply.
 * @param rewriter - Hides secrets and puts placeholders in.
 * @returns What may be written.
 */
function writeReply(reply: Reply, rewriter: Rewriter): Reply {
  const { argument, value, set, error } = reply;
  const rewrite = (text: string | undefined): string | undefined => text && rewriter.text(text);
  return {
    ...reply,
    argument: rewrite(argument),
    value: rewrite(value),
    set:
      set && Object.fromEntries(Object.entries(set).map(([name, text]) => [name, rewrite(text)])),
    error: error && { ...error, message: rewrite(error.message) },
  };
}

/**
 * Writes a recording, once its run is over and every secret is known.
 *
 * @param sessions - What each session did.
 * @param secrets - The values to hide.
 * @param patterns - Option `placeholders`.
 * @returns JSON text.
 */
export function writeRecording(
  sessions: readonly SessionLog[],
  secrets: Secrets,
  patterns: readonly RegExp[] | false,
): string {
  const detector = new PlaceholderDetector(patterns);
  const sent = sessions.flatMap(({ commands, state }) => [
    ...state.flatMap(({ argument = "", hints = {} }) => [argument, ...Object.values(hints)]),
    ...commands.flatMap((command) => command.sentTexts(secrets)),
  ]);
  for (const { commands, state } of sessions) {
    for (const text of [JSON.stringify(state), ...commands.flatMap(({ texts }) => texts)])
      detector.reserve(text);
  }
  // Masking comes first, or a secret that looks like an id would be listed among the placeholders.
  for (const text of sent) detector.learn(secrets.mask(text));
  const rewriter = new Rewriter(secrets, detector);
  const pools = findPools(sessions);
  const written = sessions.map((session) => ({
    pool: pools.get(session),
    commands: session.commands.map((log) => ({
      ...log.write(rewriter),
      order: log.order,
      hints: log.hints,
    })),
    state: session.state.map((reply) => writeReply(reply, rewriter)),
  }));
  // Hints come last, as they keep only the placeholders that everything else has used.
  const rewriteHint = (text: string): string => detector.applyUsed(secrets.mask(text));
  for (const { pool, commands, state } of written) {
    for (const call of [...commands, ...state]) {
      const hints = writeHints(call.hints ?? {}, rewriteHint, pool !== undefined);
      Object.assign(call, { hints, order: pool && call.order });
    }
  }
  const recording = { version: FORMAT_VERSION, placeholders: detector.used, sessions: written };
  return `${JSON.stringify(recording, null, 2)}\n`;
}
