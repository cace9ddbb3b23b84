// What the trials of all ways in share.
import { spawnSync } from 'node:child_process';

export interface Findings {
  /** The first law that was broken, and how. */
  breach?: { law: string; details: string[] };
  /** What held of this case, for counting. */
  marks: string[];
}

/** So deep that no chain of `cd ..` and links in a case leaves the scratch folder. */
export const DEPTH = '/deep'.repeat(20);

class Breach extends Error {
  law: string;
  details: string[];
}

export function hold(law: string, details: string[]): void {
  if (details.length > 0) throw Object.assign(new Breach(), { law, details: details.slice(0, 4) });
}

export const shell = (lines: string[], cwd: string) =>
  spawnSync('bash', ['--norc', '-c', lines.join('\n')], { cwd, stdio: 'ignore' });

export async function findingsOf(scratch: string, trial: (marks: string[]) => Promise<void>): Promise<Findings> {
  const marks: string[] = [];
  try {
    await trial(marks);
    return { marks };
  } catch (error) {
    const { law = 'Nothing crashes.', details = [error.stack] } = error instanceof Breach ? error : {};
    return { marks, breach: { law, details: details.map((line) => line.replaceAll(`${scratch}${DEPTH}/home`, '~')) } };
  }
}
