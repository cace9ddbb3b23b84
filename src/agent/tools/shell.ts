import { stripVTControlCharacters } from 'node:util';
import * as z from 'zod/mini';
import { DriftError } from '../../core/errors.ts';
import { Excerpt } from '../../core/excerpt.ts';
import { shortPath } from '../../core/paths.ts';
import { commandsOf, planOf } from '../../core/plan.ts';
import { duration, listed } from '../../core/words.ts';
import { recordCallOf } from '../../effects/record-call.ts';
import { syntaxFault } from '../../effects/shell/syntax.ts';
import type { World } from '../../effects/world.ts';
import { terminalNeedOf } from '../../programs/facts.ts';
import { runWithState } from '../../runner/shell.ts';
import { readerConcern } from '../../safety/exposure.ts';
import type { Snapshot } from '../../store/runs/record.ts';
import type { Proposal } from '../../workflow/front.ts';
import { assess } from '../../workflow/proposal.ts';
import { withRun } from '../../workflow/run/execute.ts';
import { NO_OUTPUT } from '../events.ts';
import { netDifferences } from '../turn-changes.ts';
import { recordAction } from './records.ts';
import { defineTool, described, type Tool } from './tool.ts';

const TIMEOUT_SECONDS = 120;
const LONGEST_TIMEOUT_SECONDS = 3600;
const MISSES_TERMINAL = /not a (tty|terminal)|\/dev\/tty|terminal is required|Inappropriate ioctl/i;

/** `screen`: the program draws, so its output cannot be taken. `keyboard`: it only asks something. */
function terminalNeed({ plan, effects }: Proposal): 'screen' | 'keyboard' | undefined {
  const text = commandsOf(plan).join('\n');
  const needs = effects.programs.map((invocation) => terminalNeedOf(invocation, /<|\|(?!\|)/.test(text)));
  if (needs.includes('screen')) return 'screen';
  return effects.asks || text.includes('/dev/tty') || needs.includes('keyboard') ? 'keyboard' : undefined;
}

/** A command can succeed and do nothing, as a `sed -i` whose pattern is not there. A model would claim success. */
function changesIn(snapshot: Snapshot | undefined, world: World): string {
  const paths = netDifferences(snapshot ? [snapshot] : []).map(({ path }) => shortPath(path, world));
  return paths.length > 0 ? `changed ${listed(paths, 5)}` : 'no file changed';
}

export const SHELL_TOOL: Tool = defineTool(
  {
    name: 'shell',
    about: 'Run a bash command. The directory, variables and functions carry over to the next.',
    shape: {
      command: z.string().check(z.regex(/\S/)),
      timeout_seconds: z.optional(described(z.number(), `Default ${TIMEOUT_SECONDS}`)),
      interactive: z.optional(described(z.boolean(), 'It needs the user at the terminal')),
    },
  },
  async ({ command, timeout_seconds: asked, interactive }, place) => {
    const { session, front, signal } = place;
    const proposal = {
      ...assess(place.query, planOf(command), session),
      unrepeatable: true,
      precondition: session.world.cwd,
    };
    const { risk, readOnly } = proposal.verdict;
    const fault = risk === 'blocked' ? undefined : syntaxFault(command);
    if (fault) throw new DriftError(`That is not valid shell syntax: ${fault}`);
    const call = readOnly ? undefined : recordCallOf(proposal.effects);
    if (call) return recordAction(command, call, place);
    const need = terminalNeed(proposal) ?? (interactive ? 'screen' : undefined);
    const concern = readOnly
      ? ((await readerConcern(proposal.effects, place.root, session.world)) ??
        (need && ({ kind: 'takes-terminal' } as const)))
      : undefined;
    return {
      subject: command,
      concern,
      proposal,
      async perform(approval, { id }) {
        const { impact } = approval;
        const handOver = need && front.handOver?.bind(front);
        const output = new Excerpt(place.room - 200);
        let isRunning = true;
        const onOutput = (text: string): void => {
          if (!isRunning) return;
          output.add(text);
          if (handOver) process.stdout.write(text);
          else front.emit({ type: 'output', id, text });
        };
        const wanted = asked && asked > 0 ? Math.min(asked, LONGEST_TIMEOUT_SECONDS) : undefined;
        const options = {
          timeoutSeconds: session.settings.timeout ?? wanted ?? (handOver ? 0 : TIMEOUT_SECONDS),
          onOutput: handOver && need === 'screen' ? undefined : onOutput,
          keepsTerminal: handOver !== undefined,
          signal,
        };
        const run = async (
          onStart: (pid: number) => void,
        ): Promise<Awaited<ReturnType<typeof runWithState>> & { ms: number }> => {
          const started = Date.now();
          const ending = await runWithState(command, place.shell, { ...options, onStart });
          isRunning = false;
          return { ...ending, ms: Date.now() - started };
        };
        const { exitCode, timedOutAfter, state, ms, undoable } = await withRun(
          approval,
          session,
          (onStart) => handOver?.(() => run(onStart)) ?? run(onStart),
        );
        place.shell = state;
        const { cwd } = place.shell;
        const moved = cwd === session.world.cwd ? '' : `\nThe working directory is now ${cwd}.`;
        const outcome = signal.aborted
          ? 'stopped by the user'
          : timedOutAfter === undefined
            ? `exit code ${exitCode}, ${duration(ms)}${impact?.coverage.full && impact.coverage.survey ? `, ${changesIn(undoable, session.world)}` : ''}`
            : `timed out after ${timedOutAfter} s, exit code ${exitCode}`;
        const printed = options.onOutput
          ? stripVTControlCharacters(output.text).trimEnd() || NO_OUTPUT
          : '(The user saw its output.)';
        const hint = exitCode !== 0 && !handOver && MISSES_TERMINAL.test(printed) ? '\nIt had no terminal.' : '';
        return {
          text: `${printed}\n[${outcome}]${moved}${hint}`,
          outcome,
          status: exitCode === 0 ? 'done' : 'failed',
          hasChangedFiles: undoable !== undefined,
        };
      },
    };
  },
);
