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
  writeFileSync,
} from 'node:fs';
import { errorCode, orUndefined } from '../../core/errors.ts';
import { native } from '../../core/file-names.ts';
import { withFile } from '../../core/files.ts';
import { commandLine } from '../../effects/shell/quote.ts';
import { describe, type FileState, isSameThing, kindOf } from '../snapshot/file-state.ts';
import { heldPath, readSaved } from '../storage/objects.ts';

/** Through a shell, because an argument of Node's cannot hold a name that is not UTF-8. */
function runTool(...words: string[]): void {
  execFileSync('bash', ['--norc', '-c', commandLine(words)], { stdio: 'ignore', env: { PATH: process.env.PATH } });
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

export function setAttributes(path: string, entry: FileState): void {
  const now = describe(path);
  const isNewOwner = now?.uid !== entry.uid || now.gid !== entry.gid;
  if (isNewOwner) orUndefined(() => lchownSync(native(path), entry.uid, entry.gid));
  if (kindOf(now) !== 'link' && (isNewOwner ? describe(path) : now)?.mode !== entry.mode)
    chmodSync(native(path), entry.mode & 0o7777);
  if (now?.mtime === entry.mtime) return;
  // Only its owner may set the time of a shared folder such as /tmp.
  if (kindOf(now) === 'folder') orUndefined(() => setTime(path, entry.mtime));
  else setTime(path, entry.mtime);
}

function writeContent(path: string, entry: FileState, flags: number): void {
  const whole = withFile(path, constants.O_WRONLY | constants.O_NOFOLLOW | flags, (file) =>
    readSaved(entry, (piece) => writeFileSync(file, piece)),
  );
  if (!whole) throw new Error(`the saved copy of ${path} is damaged`);
}

/** A running program does not survive being written into. */
function isBinaryProgram(path: string, { mode }: FileState): boolean {
  const start = Buffer.alloc(512, 1);
  if (mode & 0o111) orUndefined(() => withFile(path, 'r', (file) => readSync(file, start)));
  return start.includes(0);
}

/** Writing in place keeps a file's other names, extended attributes and ACL. */
function canRewrite(path: string, current: FileState | undefined, wanted: FileState): current is FileState {
  if (!current || kindOf(current) !== 'file' || kindOf(wanted) !== 'file' || wanted.held) return false;
  if (current.links > 1) return wanted.born ? isSameThing(current, wanted) : current.inode === wanted.inode;
  return [0, current.uid].includes(process.getuid?.() ?? 0) && !isBinaryProgram(path, current);
}

export interface Placement {
  path: string;
  wanted: FileState;
  /** What is there now, if it may be written into. */
  rewritable: FileState | undefined;
  draft: string;
  /** A restored file that was a hard link to this one. */
  sibling: string | undefined;
}

export function put({ path, wanted, rewritable, draft, sibling }: Placement): void {
  if (canRewrite(path, rewritable, wanted)) {
    if (!(rewritable.mode & 0o200)) chmodSync(native(path), rewritable.mode | 0o200);
    writeContent(path, wanted, constants.O_TRUNC);
    setAttributes(path, wanted);
    return;
  }
  try {
    const source = wanted.held ? heldPath(wanted.held) : sibling;
    const isLinked = source !== undefined && orUndefined(() => [linkSync(native(source), native(draft))]);
    if (kindOf(wanted) === 'link') symlinkSync(native(wanted.content ?? ''), native(draft));
    else if (kindOf(wanted) === 'fifo') runTool('mkfifo', draft);
    else if (!isLinked) writeContent(draft, wanted, constants.O_CREAT | constants.O_EXCL);
    setAttributes(draft, wanted);
    renameSync(native(draft), native(path));
  } finally {
    // A rename onto another name of the same file leaves both.
    rmSync(native(draft), { force: true });
  }
}
