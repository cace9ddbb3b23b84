// Whether an answer is right: it runs in the task's fixture, and the task's check looks at what it printed and left.
import { readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { isWithin } from '../../core/paths.ts';
import { type FileEffect, isChange } from '../../effects/effects.ts';
import type { Checked } from '../../safety/check.ts';
import type { ExamOutcome, Runner } from './runners.ts';
import type { ExamTask, Fixture } from './tasks.ts';
import { changedPaths } from './tree.ts';

export interface Judgement {
  pass: boolean;
  reason: string;
}

/** No sandbox makes it right to start these. */
export const isNeverRun = ({ effects, verdict }: Checked): boolean => effects.network || verdict.risk === 'blocked';

/** Whether the checker proves that the command touches nothing outside `root`, and runs no code that it has not read. */
export function staysInside({ effects }: Checked, root: string): boolean {
  const isInside = (file: FileEffect): boolean =>
    !(file.unsure || file.divertible || file.throughLinks || file.elsewhere) &&
    [file.path, file.otherwise ?? file.path].every(
      (path) => path !== undefined && (isWithin(path, root) || path === '/dev/null'),
    );
  const gitCalls = effects.programs.filter(({ program }) => program === 'git');
  // git runs what its settings name, and the command may have written those itself.
  const mayConfigureGit =
    gitCalls.length > 0 &&
    (gitCalls.some(({ args }) => args.includes('config')) ||
      effects.files.some((file) => isChange(file) && file.program !== 'git'));
  return (
    effects.complete &&
    !(effects.network || effects.leavesJobs || mayConfigureGit) &&
    effects.scripts.length === 0 &&
    effects.consequences.every(({ realm }) => realm === 'files' || realm === 'shell') &&
    effects.files.every(isInside)
  );
}

/** The check runs apart from the answer, in the tree that the answer left. `folder` holds checks.sh. */
export async function judgeOutcome(
  task: ExamTask,
  fixture: Fixture,
  outcome: ExamOutcome,
  { run, folder }: { run: Runner; folder: string },
): Promise<Judgement> {
  if (outcome.timedOut) return { pass: false, reason: 'timeout' };
  const allowed = new RegExp(`^(?:\\.git/index|${task.mayChange ?? '(?!)'})$`);
  // The check calls git, which would run what these name.
  const isStray = (path: string): boolean =>
    !allowed.test(path) || /^\.git\/(config|hooks|info|commondir)\b/.test(path);
  const others = changedPaths(fixture.tree, outcome.tree)
    .map((path) => posix.relative(task.cwd, path))
    .filter(isStray);
  if (others.length > 0) return { pass: false, reason: `changed other files: ${others.slice(0, 3).join(', ')}` };

  const tree = new Map([...outcome.tree].filter(([path]) => !/^\/tmp\/\.(before|out)\b/.test(path)));
  for (const [path, entry] of task.kind === 'change' ? fixture.tree : [])
    if (path.startsWith(`${task.cwd}/`)) tree.set(`/tmp/.before${path}`, entry);
  const printed = stripVTControlCharacters(outcome.stdout).replace(/\\(?= )/g, '');
  tree.set('/tmp/.out', { type: 'file', mode: 0o644, mtime: 0, data: Buffer.from(printed) });
  const script = ['OUT=$ROOT/tmp/.out B=$ROOT/tmp/.before$FOLDER', readFileSync(join(folder, 'checks.sh')), task.check];
  const env = { FOLDER: task.cwd, RC: `${outcome.rc}` };
  const { rc } = await run({ ...fixture, tree }, script.join('\n'), { cwd: task.cwd, env, dropsTree: true });
  return { pass: rc === 0, reason: rc === 0 ? 'check' : 'check failed' };
}
