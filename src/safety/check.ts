import type { UserRules } from '../config/schema.ts';
import { statOf } from '../core/file-names.ts';
import { distinct } from '../core/lists.ts';
import { rank } from '../core/risk.ts';
import { type Consequence, type Effects, isChange, isReadOnly } from '../effects/effects.ts';
import { effectsOf, type Work } from '../effects/work.ts';
import type { World } from '../effects/world.ts';
import { blocklistFindings } from './blocklist.ts';
import { actOf, specialRisk } from './file-risks.ts';
import { userFindings } from './user-rules.ts';
import type { FileCause, Finding, Reason, Verdict } from './verdict.ts';

export interface Checked {
  verdict: Verdict;
  effects: Effects;
  /** All that makes it high risk is harm to files, which a whole snapshot would take back. */
  harmIsUndoable: boolean;
}

const RISK_OF = { changes: 'medium', destroys: 'high', catastrophic: 'blocked' } as const;
const MOST_REASONS = 12;

function consequenceFinding({ rule, severity, realm, cause }: Consequence): Finding {
  return { risk: RISK_OF[severity], reason: { ...cause, rule }, undoable: realm === 'files' };
}

/** Ordinary changes are told together, in one reason for each program and action. */
function fileFindings(effects: Effects, world: World): Finding[] {
  const findings: Finding[] = [];
  const groups = new Map<string, Finding & { reason: FileCause & { kind: 'files' } }>();
  for (const file of effects.files.filter(isChange)) {
    const special = specialRisk(file, world);
    if (special) {
      findings.push(special);
      continue;
    }
    const loses = file.action === 'delete' && !file.lossless;
    const key = JSON.stringify([actOf(file), loses]);
    const group = groups.get(key) ?? {
      risk: loses ? 'high' : 'medium',
      reason: { ...actOf(file), rule: `${file.action}-files`, kind: 'files', paths: [] },
      undoable: !file.elsewhere,
    };
    const withContents = Boolean(
      loses && file.tree && !file.glob && !file.partial && !statOf(file.path ?? '')?.isFile(),
    );
    group.reason.paths.push({ shown: file.shown, withContents });
    groups.set(key, group);
  }
  return [...findings, ...groups.values()];
}

/** What is worth saying, and raises no risk. */
function notes(effects: Effects): Reason[] {
  const reasons = effects.targets.map((subject): Reason => ({ rule: 'target', kind: 'target', subject }));
  if (isReadOnly(effects)) reasons.push({ rule: 'read-only', kind: effects.network ? 'reads-network' : 'read-only' });
  if (effects.readsSecrets) reasons.push({ rule: 'reads-secrets', kind: 'reads-secrets' });
  return reasons;
}

/** A reason that holds in any case is not given again under a condition. */
function distinctReasons(findings: readonly Finding[]): Reason[] {
  const reasons = distinct(findings.map(({ reason }) => reason));
  const all = new Set(reasons.map((reason) => JSON.stringify(reason)));
  return reasons.filter(
    (reason) =>
      !('supposing' in reason && reason.supposing && all.has(JSON.stringify({ ...reason, supposing: undefined }))),
  );
}

/** The verdict on steps that run one after another in one shell. */
export function check(steps: readonly string[], world: World, rules: UserRules = {}): Checked {
  return checkWork({ kind: 'shell', steps }, world, rules);
}

export function checkWork(work: Work, world: World, rules: UserRules): Checked {
  const effects = effectsOf(work, { ...world, trusted: rules.trust });
  const unknownRule = work.kind === 'tool' ? 'mcp-tool' : 'not-understood';
  const findings: Finding[] = effects.refused
    ? [{ risk: 'blocked', reason: { rule: 'too-complex', kind: 'too-complex', limit: effects.refused } }]
    : [
        ...effects.consequences.map(consequenceFinding),
        ...fileFindings(effects, world),
        ...userFindings([...effects.programs, ...effects.supposedPrograms], rules),
        ...effects.unknowns.map((cause): Finding => ({ risk: 'medium', reason: { ...cause, rule: unknownRule } })),
      ];
  // Nothing is refused outright for what an unknown word might be.
  for (const finding of findings)
    if (finding.risk === 'blocked' && 'supposing' in finding.reason && finding.reason.supposing?.kind === 'worst-value')
      finding.risk = 'high';
  if (work.kind === 'shell' && !findings.some(({ risk }) => risk === 'blocked'))
    findings.push(...work.steps.flatMap(blocklistFindings));
  findings.sort((a, b) => rank(b.risk) - rank(a.risk));

  const risk = findings[0]?.risk ?? 'low';
  const reasons = [...distinctReasons(findings).slice(0, MOST_REASONS), ...notes(effects)];
  if (risk === 'blocked') reasons.push({ rule: 'blocked', kind: 'blocked' });
  return {
    verdict: { risk, readOnly: risk === 'low' && isReadOnly(effects), reasons },
    effects,
    harmIsUndoable: findings.every((finding) => finding.risk === 'medium' || finding.undoable),
  };
}
