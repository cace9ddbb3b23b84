// Scores a model on this machine. Each task goes through the planner as a request would, in a folder that is made for it.
import { homedir } from 'node:os';
import { join, relative } from 'node:path';
import type { Settings } from '../../config/schema.ts';
import { contextFor } from '../../context/context.ts';
import { folderSummaryText, readFolderSummary } from '../../context/folder-summary.ts';
import { commandsOf } from '../../core/plan.ts';
import type { Reporter } from '../../core/reporter.ts';
import { scriptOf } from '../../effects/shell/quote.ts';
import { currentWorld, type World } from '../../effects/world.ts';
import type { Model } from '../../model/model.ts';
import { profileInUse } from '../../model/selection/profiles.ts';
import type { Candidate } from '../../planner/examine.ts';
import { NoUsableCommand, Planner } from '../../planner/planner.ts';
import { check } from '../../safety/check.ts';
import { isNeverRun, judgeOutcome, staysInside } from './judge.ts';
import { hasSandbox, runInSandbox, runInScratch, scratchEnv } from './runners.ts';
import type { Score } from './scores.ts';
import { type ExamTask, examTasks, type Fixture, readFixture } from './tasks.ts';
import { withCopy } from './tree.ts';

export interface ExamAnswer {
  id: string;
  request: string;
  /** Empty if the model gave none. */
  command: string;
  verdict: 'right' | 'wrong' | 'not run';
  doubted: boolean;
  ms: number;
}

interface ExamRun {
  model: Model;
  settings: Settings;
  reporter: Reporter;
  isSandboxed: boolean;
}

const examFolder = (): string => join(__dirname, 'exam');

export const tasksOf = (length: 'full' | 'short'): ExamTask[] => examTasks(examFolder(), length);

/** The model is shown the fixture's home as `~`, and learns nothing of the user's. */
async function propose(
  task: ExamTask,
  fixture: Fixture,
  world: World,
  examRun: ExamRun,
): Promise<Candidate | undefined> {
  const { model, settings, reporter } = examRun;
  const card = { ...(await readFolderSummary(world.cwd)), user: fixture.env.USER };
  const isRemote = model.remoteHost !== undefined;
  const asShown = { ...card, cwd: join(homedir(), relative(world.home, world.cwd)) };
  const context = {
    ...contextFor(task.query, card, '', isRemote),
    folderSummaryText: folderSummaryText(asShown, !isRemote),
  };
  const planner = new Planner(
    model,
    // Outside a sandbox, nothing runs until it is proved to stay in the task's folder.
    { ...settings, show_output: false, instructions: '', skip: `${settings.skip} recipes` },
    {
      request: task.query,
      context,
      world,
      searchOnly: false,
      reporter,
      check: (plan) => ({ ...check(commandsOf(plan), world), plan }),
    },
  );
  return planner.propose().then(
    ({ best }) => best,
    (error: unknown) => {
      if (!(error instanceof NoUsableCommand)) throw error;
      return undefined;
    },
  );
}

async function answer(task: ExamTask, fixture: Fixture, root: string, examRun: ExamRun): Promise<ExamAnswer> {
  const env = scratchEnv(fixture, root);
  const world: World = { ...currentWorld(), cwd: root + task.cwd, home: root + fixture.env.HOME, env };
  const started = Date.now();
  const candidate = await propose(task, fixture, world, examRun);
  const command = candidate ? scriptOf(commandsOf(candidate.checked.plan)) : '';
  const doubted = (candidate?.doubts.length ?? 0) > 0;
  const given = { id: task.id, request: task.query, command, doubted, ms: Date.now() - started };
  if (!candidate || !command || isNeverRun(candidate.checked)) return { ...given, verdict: 'wrong' };
  // It is proved for this copy and runs in another, so it must not name this one.
  if (!examRun.isSandboxed && (command.includes(root) || !staysInside(candidate.checked, root)))
    return { ...given, verdict: 'not run' };
  const run = examRun.isSandboxed ? runInSandbox : runInScratch;
  const outcome = await run(fixture, command, { cwd: task.cwd });
  const { pass } = await judgeOutcome(task, fixture, outcome, { run, folder: examFolder() });
  return { ...given, verdict: pass ? 'right' : 'wrong' };
}

export async function takeExam(
  model: Model,
  tasks: ExamTask[],
  settings: Settings,
  reporter: Reporter,
): Promise<{ score: Score; answers: ExamAnswer[] }> {
  const examRun = { model, settings, reporter, isSandboxed: settings.rehearse && (await hasSandbox()) };
  const answers: ExamAnswer[] = [];
  const bar = reporter.progress(`Testing ${model.name}`, tasks.length, 'task');
  try {
    for (const name of new Set(tasks.map(({ fs }) => fs))) {
      const fixture = readFixture(join(examFolder(), 'fixtures', `${name}.json`));
      await withCopy(fixture.tree, async (root) => {
        for (const task of tasks.filter(({ fs }) => fs === name)) {
          answers.push(await answer(task, fixture, root, examRun));
          bar.update(answers.length);
        }
      });
    }
  } finally {
    bar.end();
  }
  const having = (wanted: ExamAnswer['verdict']): ExamAnswer[] => answers.filter(({ verdict }) => verdict === wanted);
  const score = {
    model: model.name,
    provider: model.provider,
    profile: profileInUse(settings) || undefined,
    right: having('right').length,
    total: answers.length,
    wrong_without_doubt: having('wrong').filter(({ command, doubted }) => command && !doubted).length,
    not_run: having('not run').length,
    median_ms: answers.map(({ ms }) => ms).sort((a, b) => a - b)[answers.length >> 1] ?? 0,
    date: new Date().toISOString(),
  };
  return { score, answers };
}
