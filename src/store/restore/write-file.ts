// Puts one file, link or FIFO back on the disk.
import { execFileSync } from 'node:child_process';
import {
  chmodSync,
  constants,
  lchownSync,
  linkSync,
  lutimesSync,
  readSync,
  renameSync,
  rmSync,
  symlinkSync,
} from 'node:fs';
import { attempt, DENIED, errorCode, UNREACHABLE } from '../../core/errors.ts';
import { native } from '../../core/file-names.ts';
import { withFile } from '../../core/files.ts';
import { commandLine } from '../../effects/shell/quote.ts';
import { describe, type FileState, isSameThing, kindOf } from '../snapshot/file-state.ts';
import { UNLINKABLE } from '../storage/hard-links.ts';
import { soundLink, writeSaved } from '../storage/objects.ts';

/** A larger file is set aside by a link and replaced, because writing into it would first need a copy of it. */
const LARGEST_REWRITTEN_BYTES = 100_000_000;
const [SET_USER, SET_GROUP] = [0o4000, 0o2000];

/** Through a shell, because an argument of Node's cannot hold a name that is not UTF-8. */
function runTool(...words: string[]): void {
  execFileSync('bash', ['--norc', '-c', commandLine(words)], {
    cwd: '/',
    stdio: 'ignore',
    env: { PATH: process.env.PATH },
  });
}

/** Between volumes, `mv` copies with all attributes, as it did when the command ran. */
export function rename(from: string, to: string): void {
  try {
    renameSync(native(from), native(to));
  } catch (error) {
    if (errorCode(error) !== 'EXDEV') throw error;
    runTool('mv', '-f', from, to);
  }
}

function setTime(path: string, microseconds: number): void {
  // The half keeps rounding from landing one microsecond short. Only as a string may the number be negative.
  lutimesSync(native(path), new Date(), String((microseconds + (microseconds < 0 ? 0 : 0.5)) / 1e6));
}

/** As far as this user may. Only root can give a file away, but anyone can give it to a group of their own. */
export function setOwner(path: string, { uid, gid }: FileState): void {
  const now = describe(path);
  if (now?.uid !== uid) attempt([...DENIED, 'EINVAL'], () => lchownSync(native(path), uid, -1));
  if (now?.gid !== gid) attempt([...DENIED, 'EINVAL'], () => lchownSync(native(path), -1, gid));
}

/** The mode without the rights that would now go to another owner or group than before. */
function safeMode({ mode, uid, gid }: FileState, now: FileState): number {
  const shared = mode & (mode >> 3) & 0o7;
  const forGroup = now.gid === gid ? mode : (mode & ~0o77 & ~SET_GROUP) | (shared << 3) | shared;
  return now.uid === uid ? forGroup : forGroup & ~SET_USER;
}

export function setModeAndTime(path: string, state: FileState): void {
  const now = describe(path) as FileState;
  const mode = safeMode(state, now);
  if (kindOf(now) !== 'link' && now.mode !== mode) chmodSync(native(path), mode & 0o7777);
  if (now.mtime === state.mtime) return;
  // Only its owner may set the time of a shared folder such as /tmp.
  attempt(kindOf(now) === 'folder' ? DENIED : [], () => setTime(path, state.mtime));
}

function writeContent(path: string, state: FileState, flags: number): void {
  const whole = withFile(path, constants.O_WRONLY | constants.O_NOFOLLOW | flags, (file) => writeSaved(state, file));
  if (!whole) throw new Error(`the saved copy of ${path} is damaged`);
}

/** A running program does not survive being written into. */
function isBinaryProgram(path: string, { mode }: FileState): boolean {
  const start = Buffer.alloc(512, 1);
  if (mode & 0o111) attempt(UNREACHABLE, () => withFile(path, 'r', (file) => readSync(file, start)));
  return start.includes(0);
}

/** Writing in place keeps a file's other names, and all else that belongs to its inode. */
export function canRewrite(path: string, current: FileState | undefined, wanted: FileState | undefined): boolean {
  if (!current || !wanted || kindOf(current) !== 'file' || kindOf(wanted) !== 'file' || wanted.held) return false;
  if (current.links > 1) return wanted.born ? isSameThing(current, wanted) : current.inode === wanted.inode;
  const isOwn = [0, current.uid].includes(process.getuid?.() ?? 0);
  return current.size <= LARGEST_REWRITTEN_BYTES && !isBinaryProgram(path, current) && isOwn;
}

interface Placement {
  path: string;
  wanted: FileState;
  /** What is there now, if it may be written into. */
  rewritable: FileState | undefined;
  draft: string;
  /** A restored file that was a hard link to this one. */
  sibling: string | undefined;
}

/** A new file is left open to its owner alone. It gets its mode only after its group and its ACL. */
export function put({ path, wanted, rewritable, draft, sibling }: Placement): void {
  if (rewritable && canRewrite(path, rewritable, wanted)) {
    if (rewritable.mode !== wanted.mode || !(rewritable.mode & 0o200)) chmodSync(native(path), 0o600);
    writeContent(path, wanted, constants.O_TRUNC);
    return;
  }
  try {
    const source = soundLink(wanted) ?? sibling;
    const isLinked = source !== undefined && attempt(UNLINKABLE, () => [linkSync(native(source), native(draft))]);
    if (kindOf(wanted) === 'link') symlinkSync(native(wanted.content ?? ''), native(draft));
    else if (kindOf(wanted) === 'fifo') runTool('mkfifo', '-m', '600', draft);
    else if (!isLinked) writeContent(draft, wanted, constants.O_CREAT | constants.O_EXCL);
    renameSync(native(draft), native(path));
  } finally {
    // A rename onto another name of the same file leaves both.
    rmSync(native(draft), { force: true });
  }
}
