// Invents what an agent does in a turn or a person types, and all that happens around it.
import { chance } from '../../support/chance.ts';
import { type Case, caseFor, commandOf, withMoreKinds } from './cases.ts';

export type Way = 'run' | 'hooks' | 'bash' | 'zsh' | 'fish';

export interface Call {
  command: string;
  /** It changes files in a place that nothing on its line points to. */
  isUnseen?: boolean;
  /** A person's edit just before the call, or while it runs. */
  editBefore?: string;
  editDuring?: string;
  /** How far the clock is off meanwhile, in days. */
  clock?: number;
  /** Its second hook never comes, is killed at this write, comes after the turn's end, or comes at once as for a job. */
  secondHook?: 'missing' | number | 'late' | 'early';
}

export interface Turn extends Pick<Case, 'seed' | 'setup' | 'isTight' | 'meddling'> {
  way: Way;
  /** A line that the shell has run before. */
  prelude?: string;
  calls: Call[];
  /** Another process has this file open for appending. */
  openFile?: string;
  /** A run in another project follows, with the clock this many days off. */
  laterClock?: number;
  /** The first undo meets this fault at this write. */
  undoFault?: { kind: 'kill' | 'full disk'; at: number };
}

/** What a script does in the folder that it is given. Drift cannot read it, as it could not a compiled program. */
const ACTIONS = [
  ...['rm a.txt', 'rm big', 'rm -r d', 'rm -r node_modules', 'echo x > a.txt', 'echo x > big', 'mv a.txt b.txt'],
  ...[
    'for f in *.txt; do mv "$f" one; done',
    'sed -i s/word/text/ a.txt',
    'chmod 600 b.txt',
    'mkdir -p out2; seq 2000 > out2/bin',
  ],
];
const SCRIPT = `cat > ~/tool <<'END'
#!/bin/bash
folder=\${DIR:-\${2:-.}}
cd "\${folder#*=}" && eval "$(echo "$1" | base64 -d)"
END
chmod +x ~/tool`;
const encoded = (text: string): string => Buffer.from(text).toString('base64');

/** What the shells of typed lines are given at their start. */
export const FUNCTIONS = {
  bash: `jump() { builtin cd "$(ls -d ~/"$1"* | head -n 1)"; }; tidy() { rm -f ~/ext/b.txt "$@"; }`,
  fish: 'function jump; builtin cd (ls -d ~/$argv* | head -n 1); end; function tidy; rm -f ~/ext/b.txt $argv; end',
};

export function turnFor(seed: number, way: Way): Turn {
  const dice = chance(seed + 2e9);
  const { pick, below } = dice;
  const base = withMoreKinds(caseFor(seed));
  const isTyped = way !== 'run' && way !== 'hooks';
  const hasGit = base.setup.some((line) => line.startsWith('git init'));
  const script = (): string => {
    const [action, folder] = [encoded(pick(ACTIONS)), pick(['../ext', '../ext/d', 'd', '~/ext'])];
    const inFolder = [`${action} ${folder}`, `${action} --dir=${folder.replace('~', '..')}`].map(
      (words) => `~/tool ${words}`,
    );
    return pick([
      `~/tool ${action}`,
      `~/tool ${action}`,
      ...inFolder,
      `DIR=${folder} ~/tool ${action}`,
      `cd ${folder} && ~/tool ${action}`,
    ]);
  };
  const ownWords = (): Pick<Turn, 'prelude'> & Call =>
    pick([
      { command: `jump ex && rm ${pick(['a.txt', '-r d'])}` },
      { command: `tidy ${pick(['a.txt', '../ext/a.txt'])}` },
      ...(way === 'fish' ? [] : [{ prelude: 'ls ../ext/a.txt', command: 'rm $_' }]),
      ...(way === 'bash' ? [{ prelude: 'shopt -s dotglob nocaseglob', command: 'rm -f *.TXT *den' }] : []),
      ...(way === 'zsh' ? [{ prelude: 'setopt glob_dots null_glob', command: 'cp *.none a.txt .hid*' }] : []),
      ...(hasGit ? [{ command: 'git throw-away' }] : []),
    ]);
  const isFish = (step: string): boolean => !/\$'|\bfor f|^\(|^if /.test(step);
  const steps = base.steps.filter((step) => !step.includes('job.sh') && (way !== 'fish' || isFish(step)));
  const groups = way === 'hooks' ? steps.map((step) => [step]) : [steps].filter((all) => all.length > 0);
  let calls: Call[] = groups.map((group) => ({ command: commandOf({ steps: group }) }));
  let prelude: string | undefined;
  if (way === 'hooks')
    for (let left = below(3); left > 0; left--) calls.splice(below(calls.length + 1), 0, { command: script() });
  if (calls.length === 0 || (way !== 'hooks' && below(4) === 0)) calls = [{ command: script() }];
  if (isTyped && below(6) === 0) {
    const own = ownWords();
    [prelude, calls] = [own.prelude, [{ command: own.command }]];
  }
  const edit = (): string =>
    `echo "mine ${below(1000)}" >> ${pick(['a.txt', 'b.txt', 'd/a.txt', '../ext/a.txt', 'own'])}`;
  for (const [index, call] of way === 'hooks' ? calls.entries() : []) {
    if (index > 0 && below(10) === 0) call.editBefore = edit();
    if (call.command.includes('~/tool') && below(10) === 0) call.editDuring = 'echo "mine too" > written-meanwhile';
    if (below(8) === 0) call.clock = pick([-40, -0.01, 0.01, 40]);
    if (below(12) === 0) call.secondHook = pick(['missing', 1 + below(10)]);
  }
  // With dice of its own, so that the seeds which once failed keep their cases.
  const timing = chance(seed + 3e9);
  for (const call of way === 'hooks' ? calls : [])
    if (timing.below(20) === 0) call.secondHook ??= timing.pick(['late', 'early']);
  if (way === 'hooks' && below(15) === 0)
    calls.push({ command: `~/tool ${encoded('echo x > ~/other/unseen')}`, isUnseen: true });
  return {
    ...{ seed, way, prelude, calls, isTight: base.isTight, meddling: base.meddling },
    setup: [...base.setup, SCRIPT, ...(hasGit ? ['git config alias.throw-away "reset -q --hard HEAD~1"'] : [])],
    openFile: below(20) === 0 ? 'a.txt' : undefined,
    laterClock: below(12) === 0 ? 40 : undefined,
    undoFault: below(10) === 0 ? { kind: pick(['kill', 'full disk']), at: 1 + below(25) } : undefined,
  };
}
