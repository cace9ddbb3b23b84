import { execFile } from 'node:child_process';

const HOOK = ['drift', 'hook'];

/** Tells Drift of an event, and returns its answer. A Drift that fails has no objection. */
export function tell(event) {
  return new Promise((resolve) => {
    const child = execFile(HOOK[0], HOOK.slice(1), { timeout: 300_000 }, (_error, output) => resolve(output));
    child.stdin.on('error', () => {}).end(JSON.stringify(event));
  })
    .then((output) => JSON.parse(output))
    .then(({ hookSpecificOutput: said, systemMessage: notice }) => ({
      decision: said?.permissionDecision,
      reason: said?.permissionDecisionReason,
      notice,
    }))
    .catch(() => ({}));
}
