// Codex leaves a command's folder out of what it tells a hook, but has written the whole call to its transcript.
import { fstatSync, readSync } from 'node:fs';
import { orUndefined } from '../../core/errors.ts';
import { withFile } from '../../core/files.ts';

const TAIL_BYTES = 1 << 18;

function tailOf(file: number): string {
  const { size } = fstatSync(file);
  const tail = Buffer.alloc(Math.min(size, TAIL_BYTES));
  readSync(file, tail, 0, tail.length, size - tail.length);
  return tail.toString();
}

/** `.` for a call that names no folder, and undefined if the call is not found. */
export function folderInTranscript(path: string | undefined, callId: string | undefined): string | undefined {
  const lines = (path && callId && orUndefined(() => withFile(path, 'r', tailOf).split('\n'))) || [];
  for (const line of lines.filter((candidate) => candidate.includes(JSON.stringify(callId)))) {
    const folder = orUndefined(() => {
      const { type, call_id: id, arguments: given } = JSON.parse(line).payload;
      return type === 'function_call' && id === callId ? JSON.parse(given).workdir || '.' : undefined;
    });
    if (typeof folder === 'string') return folder;
  }
  return undefined;
}
