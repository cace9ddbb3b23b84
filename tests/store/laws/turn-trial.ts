// Runs one turn or typed line for real, through a built Drift, and holds it to the laws.
import { spawnSync } from 'node:child_process';
import { closeSync, existsSync, openSync, statSync, writeFileSync } from 'node:fs';
import { type Disk, differences, diskAt, lostFrom, splitLinks } from './disk.ts';
import type { Drift } from './driver.ts';
import { DEPTH, hold, shell } from './findings.ts';
import type { Call, Turn } from './turns.ts';
import { type ShellName, Typist } from './typing.ts';

const GAP_IS_TOLD = /not cover|cannot (take|bring) back|not (all )?saved|could not tell|no longer be undone/;
const IN_GIT = /\/(\.git|bare\.git|data)\//;
const TIGHT = { snapshot_max_mb: 0.004, store_max_mb: 0.004 };

type Send = (name: string, fault?: { kind: string; at: number }) => Promise<string>;

/** A second hook that is to come late is added to `late`. */
async function asAgent(it: Call, turn: string, drift: Drift, late: Send[] = []): Promise<string> {
  const { command, clock, secondHook, editDuring } = it;
  const call = {
    ...{ session_id: 's', prompt_id: turn, cwd: process.cwd(), tool_name: 'Bash', tool_use_id: `${Math.random()}` },
    tool_input: { command, run_in_background: secondHook === 'early' },
  };
  const send: Send = async (name, fault) =>
    (await drift(['hook', 'claude'], { input: JSON.stringify({ hook_event_name: name, ...call }), clock, fault })).said;
  let answer = await send('PreToolUse');
  if (answer.includes('permissionDecision')) return '';
  if (secondHook === 'early') answer += await send('PostToolUse');
  shell([command], process.cwd());
  if (editDuring) shell([editDuring], process.cwd());
  if (secondHook === 'late') late.push(send);
  if (typeof secondHook === 'string') return answer;
  return answer + (await send('PostToolUse', secondHook ? { kind: 'kill', at: secondHook } : undefined));
}

async function typed({ way, prelude }: Turn, { command }: Call, scratch: string): Promise<string> {
  const typist = new Typist(way as ShellName, scratch);
  await typist.start(process.cwd());
  try {
    if (prelude) await typist.type(prelude, true);
    return await typist.type(command);
  } finally {
    typist.stop();
  }
}

function canEnter(folder: string): boolean {
  try {
    return statSync(`${folder}/.`).isDirectory();
  } catch {
    return false;
  }
}

/** A line that only appends loses nothing, and the guard lets it pass. */
const hasOnlyGrown = (path: string, was: Disk, is: Disk): boolean =>
  [...is.values()].some(
    ({ identity, size }) => identity === was.get(path)?.identity && size > (was.get(path)?.size ?? 0),
  );

export async function holdTurnToLaws(it: Turn, scratch: string, drift: Drift, marks: string[]): Promise<void> {
  const home = `${scratch}${DEPTH}/home`;
  const [work, store] = [`${home}/work`, process.env.DRIFT_HOME];
  const look = () =>
    diskAt(
      `${scratch}/deep`,
      it.setup.some((line) => line.includes('setf')),
    );
  process.chdir('/');
  Object.assign(process.env, { HOME: home, PWD: work, GIT_CEILING_DIRECTORIES: scratch });
  const records = [
    'snapshots',
    'objects',
    'pending',
    'running',
    'history.jsonl',
    'cache/stat',
    'cache/*-*',
    'cache/usage',
    'cache/pruned',
    'cache/measured',
  ];
  const fresh = `chmod -R u+rwx deep; rm -rf deep ${records.map((name) => `${store}/${name}`).join(' ')}; mkdir -p ~/work ~/other; cd ~/work || exit`;
  shell(
    [fresh, ...it.setup, 'find ~ -name .git -prune -o -exec touch -ht 202001020304 {} +; [ -e .git ] && git status'],
    scratch,
  );
  writeFileSync(`${store}/config.json`, JSON.stringify({ guard: true, ...(it.isTight && TIGHT) }));
  const enter = (folder = work) => process.chdir(existsSync(folder) ? folder : '/');
  enter();
  const openFile = it.openFile && existsSync(it.openFile) ? openSync(it.openFile, 'a') : undefined;
  const before = look();

  let [told, hasRunAll] = ['', true];
  const edits: Disk = new Map();
  const late: Send[] = [];
  for (const call of it.calls) {
    if (call.editBefore) {
      const unedited = look();
      shell([call.editBefore], work);
      for (const [path, thing] of look()) if (thing.content !== unedited.get(path)?.content) edits.set(path, thing);
    }
    // A call that has moved or locked its own folder ends the turn.
    if (canEnter(work)) enter();
    else {
      hasRunAll = false;
      break;
    }
    if (it.way === 'hooks') told += await asAgent(call, call.isUnseen ? 'next' : 'first', drift, late);
    else if (it.way !== 'run') told += await typed(it, call, scratch);
    else
      told += (
        await drift(['run', '--yes', '--force', '--', `{ ${call.command}; } </dev/null >/dev/null 2>&1`])
      ).said.replace(/It cannot take back what it may write outside this folder/, '');
  }
  for (const send of late) told += (await send('Stop')) + (await send('PostToolUse'));
  if (openFile !== undefined) closeSync(openFile);
  const after = look();
  if (differences(before, after).length > 0) marks.push('changed something');
  // What a person does before a call's end is known is counted with the call, under a caution.
  const isOpenEnded = it.calls.some(({ secondHook }) => secondHook !== undefined);
  const meddling = isOpenEnded ? [] : it.meddling;
  if (meddling.length > 0) shell(meddling, work);
  const meddled = meddling.length > 0 ? look() : after;
  const isSound = () => !spawnSync('git', ['fsck', '--connectivity-only'], { cwd: work }).status;
  const wasSound = meddling.some((line) => line.includes('git')) && isSound();
  if (it.laterClock && it.way === 'hooks' && !it.isTight) {
    process.chdir(`${scratch}/elsewhere`);
    told += await asAgent({ command: 'echo x >> file', clock: it.laterClock }, 'later', drift);
  }

  process.chdir(canEnter(work) ? work : home);
  let undo = await drift(['undo', '--yes'], { fault: it.undoFault });
  if (undo.said.includes('FAULT') && undo.code !== 0) {
    marks.push('undo cut short');
    const again = await drift(['undo', '--yes']);
    // It may have been killed after its last write.
    const caution = undo.said.includes('Caution') ? 'Caution was given. ' : '';
    undo = /nothing to undo/.test(again.said)
      ? { code: 0, said: `${caution}Finished before.` }
      : { ...again, said: caution + again.said };
  }
  const said = undo.said.replace(/\s+/g, ' ');
  // A hook that is killed can say nothing, so the first moment to tell of a loss may be the undo.
  if (isOpenEnded && said.includes('its content was not saved')) told += 'not saved';
  const undone = look();
  hold(
    'Nothing crashes.',
    /\bat .*\.cjs|TypeError|ReferenceError|This is a bug/.test(told + said) ? [told + said] : [],
  );
  if (wasSound) hold('A repository stays whole.', isSound() ? [] : [said]);

  const last = it.calls.at(-1);
  if (last?.isUnseen) {
    if (hasRunAll) hold('Undo passes over no run.', differences(meddled, undone).length > 0 ? [said] : []);
    return;
  }
  const isAlone = meddling.length === 0 && !it.calls.some((call) => call.editBefore ?? call.editDuring);
  const isGuardedLine = it.way !== 'run' && it.way !== 'hooks';
  // A run that has left nothing but a new time on a folder counts as no change.
  const wrong = differences(before, undone).filter((line) => !/is (40\d+) +\d+, and not \1 /.test(line));
  if (
    undo.code === 0 &&
    /Undone(\. |, with the later| in this folder)/.test(said) &&
    isAlone &&
    !/could not tell/.test(told)
  ) {
    marks.push('undone');
    hold('"Undone" is true.', wrong.length > 0 ? [...wrong, said] : splitLinks(before, undone));
  }
  if (isAlone && !GAP_IS_TOLD.test(told)) {
    marks.push('no gap told');
    const lost = lostFrom(before, undone).filter(
      (path) => !(isGuardedLine && (IN_GIT.test(path) || hasOnlyGrown(path, before, undone))),
    );
    hold(
      'No gap is silent.',
      lost.length > 0 ? [...lost.map((path) => `${path} is lost`).slice(0, 2), told, said] : [],
    );
  }
  if (meddling.length === 0 && !GAP_IS_TOLD.test(told) && !said.includes('Caution')) {
    const during = [...after].filter(([path]) => path.endsWith('/written-meanwhile') && it.calls.at(-1)?.editDuring);
    const latest = it.calls.filter(({ editBefore }) => editBefore).length === 1 ? [...edits] : [];
    // A merged file has other bytes, and must still hold the person's line.
    const line = /"(mine \d+)"/.exec(it.calls.map(({ editBefore }) => editBefore).join())?.[1];
    const isMerged =
      /Merged .* changed since/.test(said) && spawnSync('grep', ['-rqF', `${line}`, `${scratch}/deep`]).status === 0;
    hold(
      "A person's edit stays.",
      lostFrom(new Map([...(isMerged ? [] : latest), ...during]), undone).map((path) => `${path}: ${said}`),
    );
  }
  if (differences(meddled, undone).length === 0) return;
  if (isOpenEnded && isAlone && marks.includes('undone') && !it.laterClock) {
    const again = await drift(['undo', '--yes']);
    hold(
      'An open call does not take an undo for its own work.',
      differences(undone, look()).map((line) => line + again.said),
    );
  }
  const redo = await drift(['redo', '--yes', '--force']);
  const redone = look();
  hold(
    'Undo destroys nothing.',
    lostFrom(meddled, undone, redone).map((path) => `${path}: ${redo.said}`),
  );
  if (isAlone && marks.includes('undone'))
    hold(
      'Redo gives the changed home.',
      differences(after, redone).filter((line) => !/is (40\d+) +\d+, and not \1 /.test(line)),
    );
}
