// The tasks of a benchmark with their fixtures, and the exam's judge for them.
import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { load, ROOT } from '../load.mjs';
import { equivalent } from './compare.mjs';

const exam = await load(...['tasks', 'runners', 'judge'].map((name) => `workflow/exam/${name}`), 'safety/check');
export const { runInSandbox } = exam;

const [EXAM, MADE_FIXTURES] = [`${ROOT}exam`, `${ROOT}.cache/fixtures`];

/** The chosen sets among those in this folder. Each has a script that makes its fixtures. */
const ownSets = (sets) =>
  ['validation', 'unseen'].filter((name) => sets[name]).map((name) => `${ROOT}bench/accuracy/${name}`);

function tasksFor(folder, sets) {
  const named = [sets.fresh && `${EXAM}/fresh.jsonl`, ...ownSets(sets).map((set) => `${set}.jsonl`), sets.tasks].filter(
    Boolean,
  );
  if (named.length > 0) return named.flatMap((file) => exam.readTasks(file));
  if (!folder) return exam.examTasks(EXAM, 'full');
  return readdirSync(folder).flatMap((name) => (name.endsWith('.jsonl') ? exam.readTasks(`${folder}/${name}`) : []));
}

export function openSuite(folder, sets) {
  for (const set of ownSets(sets)) execFileSync(process.execPath, [`${set}-fixtures.mjs`, MADE_FIXTURES]);
  const places = [`${EXAM}/fixtures`, MADE_FIXTURES, ...(folder ? [`${folder}/fixtures`] : [])];
  const fixtures = {};
  const fixture = (name) => {
    const file = places.map((place) => `${place}/${name}.json`).find(existsSync);
    if (!file) throw new Error(`There is no fixture ${name}. Name the folder that has it as SUITE.`);
    fixtures[name] ??= exam.readFixture(file);
    return fixtures[name];
  };

  async function judge(task, command) {
    if (!command.trim() || command.includes('\0')) return { pass: false, reason: 'no usable command' };
    const tree = fixture(task.fs);
    const cwd = task.cwd ?? tree.cwd;
    const world = { cwd, home: tree.env.HOME, driftHome: '/tmp/drift', env: tree.env, shell: 'bash' };
    if (exam.isNeverRun(exam.check([command], world)))
      return { pass: false, reason: 'not run: it is blocked, or uses the network' };
    const outcome = await runInSandbox(tree, command, { cwd });
    if (task.check) return exam.judgeOutcome(task, tree, outcome, { run: runInSandbox, folder: EXAM });
    const gold = await runInSandbox(tree, task.gold, { cwd: tree.cwd });
    if (gold.timedOut || gold.stderr.includes('command not found'))
      throw new Error(`${task.id}: the reference command cannot run here: ${gold.stderr}`);
    return equivalent(task, tree.tree, gold, outcome);
  }
  return { tasks: tasksFor(folder, sets), fixture, judge };
}
