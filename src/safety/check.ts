import type { UserRules } from '../config/schema.ts';
import { statOf } from '../core/file-names.ts';
import { rank, type Verdict } from '../core/verdict.ts';
import { listed } from '../core/words.ts';
import { type Consequence, type Effects, isChange, isReadOnly } from '../effects/effects.ts';
import { effectsOf, type Work } from '../effects/work.ts';
import type { World } from '../effects/world.ts';
import { blocklistFindings } from './blocklist.ts';
import { actor, specialRisk, VERBS } from './file-risks.ts';
import type { Finding } from './finding.ts';
import { userFindings } from './user-rules.ts';

export interface Checked {
  verdict: Verdict;
  effects: Effects;
  /** All that makes it high risk is harm to files, which a whole snapshot would take back. */
  harmIsUndoable: boolean;
}

const RISK_OF = { changes: 'medium', destroys: 'high', catastrophic: 'blocked' } as const;
const MOST_REASONS = 12;

function consequenceFinding({ rule, severity, realm, message }: Consequence): Finding {
  return { risk: RISK_OF[severity], rule, message, undoable: realm === 'files' };
}

/** Ordinary changes are told together, one sentence for each program and action. */
function fileFindings(effects: Effects, world: World): Finding[] {
  const findings: Finding[] = [];
  const groups = new Map<string, { finding: Finding; paths: Set<string> }>();
  for (const file of effects.files.filter(isChange)) {
    const special = specialRisk(file, world);
    if (special) {
      findings.push(special);
      continue;
    }
    const loses = file.action === 'delete' && !file.lossless;
    const message = `${actor(file)} ${VERBS[file.action]}`;
    const finding: Finding = {
      risk: loses ? 'high' : 'medium',
      rule: `${file.action}-files`,
      message,
      undoable: !file.elsewhere,
    };
    const group = groups.get(message + loses) ?? { finding, paths: new Set() };
    group.paths.add(
      loses && file.tree && !file.glob && !file.partial && !statOf(file.path ?? '')?.isFile()
        ? `${file.shown} with all in it`
        : file.shown,
    );
    groups.set(message + loses, group);
  }
  return [
    ...findings,
    ...[...groups.values()].map(({ finding, paths }) => ({
      ...finding,
      message: `${finding.message} ${listed([...paths])}.`,
    })),
  ];
}

function notes(effects: Effects): Finding[] {
  const note = (rule: string, message: string): Finding => ({ risk: 'low', rule, message });
  return [
    ...effects.targets.map((target) => note('target', `It acts on ${target}.`)),
    ...(isReadOnly(effects)
      ? [note('read-only', effects.network ? 'It only reads, over the network.' : 'It only reads.')]
      : []),
    ...(effects.readsSecrets ? [note('reads-secrets', 'It reads files that may hold secrets.')] : []),
  ];
}

/** The verdict on steps that run one after another in one shell. */
export function check(steps: readonly string[], world: World, rules: UserRules = {}): Checked {
  return checkWork({ kind: 'shell', steps }, world, rules);
}

export function checkWork(work: Work, world: World, rules: UserRules): Checked {
  const effects = effectsOf(work, { ...world, trusted: rules.trust });
  const unknownRule = work.kind === 'tool' ? 'mcp-tool' : 'not-understood';
  const findings: Finding[] = effects.refused
    ? [
        {
          risk: 'blocked',
          rule: 'too-complex',
          message: `${effects.refused}, so it cannot be checked. Put it in a script file.`,
        },
      ]
    : [
        ...effects.consequences.map(consequenceFinding),
        ...fileFindings(effects, world),
        ...userFindings([...effects.programs, ...effects.supposedPrograms], rules),
        ...effects.unknowns.map((message): Finding => ({ risk: 'medium', rule: unknownRule, message })),
      ];
  if (work.kind === 'shell' && !findings.some(({ risk }) => risk === 'blocked'))
    findings.push(...work.steps.flatMap(blocklistFindings));
  findings.sort((a, b) => rank(b.risk) - rank(a.risk));

  const risk = findings[0]?.risk ?? 'low';
  const distinct = [...new Map(findings.map((finding) => [finding.message, finding])).values()].slice(0, MOST_REASONS);
  const reasons = [...distinct, ...notes(effects)].map(({ rule, message }) => ({ rule, message }));
  if (risk === 'blocked')
    reasons.push({
      rule: 'blocked',
      message: 'Drift will not run this. If you mean it, you can still type it yourself.',
    });
  return {
    verdict: { risk, readOnly: risk === 'low' && isReadOnly(effects), reasons },
    effects,
    harmIsUndoable: findings.every((finding) => finding.risk === 'medium' || finding.undoable),
  };
}
