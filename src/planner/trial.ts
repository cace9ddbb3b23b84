// A short trial, to find what reading the command cannot. Without a sandbox, only what is proved to read is tried.

import type { Settings } from '../config/schema.ts';
import { clipped } from '../core/words.ts';
import { readOutput } from '../preview/read-output.ts';
import { rehearse } from '../preview/rehearsal/rehearse.ts';
import { hasTrait, isBuiltin, needsTheMachine } from '../programs/facts.ts';
import { redact } from '../secrets/redact.ts';
import type { Doubt } from './doubt-kinds.ts';
import type { Examined } from './doubts.ts';

const TIME_MS = 1500;

export interface Trial {
  doubts: Doubt[];
  /** What it printed. Two commands that only read, and print the same, agree. */
  printed?: string;
}

interface Outcome {
  exitCode: number | undefined;
  stdout: string;
  stderr: string;
  hasChanged?: boolean;
  isReal?: boolean;
}

/** Undefined if it could not be tried to its end. */
async function outcomeOf(
  steps: string[],
  examined: Examined,
  settings: Settings,
  signal?: AbortSignal,
): Promise<Outcome | undefined> {
  const { effects, world } = examined;
  const rehearsal = settings.rehearse ? await rehearse(steps, effects, world, TIME_MS, signal) : undefined;
  if (rehearsal) {
    const { trial, hindered, items, touched } = rehearsal;
    // A `sed -i` that matches nothing still writes its file anew. Only for the likes of `touch` is that the job.
    const setsTimes = touched.length > 0 && effects.files.some(({ action }) => action === 'alter');
    return trial && !hindered ? { ...trial, hasChanged: items.length > 0 || setsTimes } : undefined;
  }
  const output = await readOutput(steps, examined, { world, settings }, signal);
  return output?.exitCode === undefined ? undefined : { ...output, isReal: true };
}

export async function tryOut(
  steps: string[],
  examined: Examined,
  settings: Settings,
  signal?: AbortSignal,
): Promise<Trial> {
  const { effects, verdict } = examined;
  const reachesOut = effects.network || effects.consequences.some(({ realm }) => realm !== 'files');
  const onlyShellState =
    effects.programs.every(
      ({ program }) => isBuiltin(program) && !hasTrait(program, 'repeatable') && !hasTrait(program, 'plain'),
    ) && effects.files.length === 0;
  if (
    verdict.risk === 'blocked' ||
    reachesOut ||
    onlyShellState ||
    effects.readsSecrets ||
    effects.programs.some(needsTheMachine)
  )
    return { doubts: [] };
  const outcome = await outcomeOf(steps, examined, settings, signal);
  if (!outcome) return { doubts: [] };
  const { exitCode, stdout, stderr, hasChanged, isReal } = outcome;
  const complaints = stderr
    .split('\n')
    .filter((line) => line.trim() && !/Permission denied|\/(proc|sys|dev|run)\b|not permitted/.test(line));
  // A failure in the middle of a pipeline leaves no exit code, only its words.
  const complaint =
    exitCode !== 0
      ? complaints[0]
      : complaints.find((line) =>
          /^\S+: .*(No such|invalid|unrecognized|not found|error|cannot|missing|Is a directory|illegal|unknown)/i.test(
            line,
          ),
        );
  if (complaint) {
    const program = /^([\w.-]+):/.exec(complaint)?.[1] ?? effects.programs[0]?.program;
    const kind = stdout.trim() ? 'trial-complained' : 'trial-failed';
    return { doubts: [{ kind, program, isReal, complaint: clipped(redact(complaint), 160) }] };
  }
  if (!/^\s*0?\s*$/.test(stdout) || hasChanged) return { doubts: [], printed: stdout };
  return { doubts: [{ kind: stdout.trim() ? 'counted-nothing' : 'printed-nothing', isReal }] };
}
