// Sub-agents: each has a fresh context, some of its parent's tools, and the parent's way to the user.

import * as z from 'zod/mini';
import { DriftError } from '../../core/errors.ts';
import { clipped, count, duration, listed } from '../../core/words.ts';
import type { Model } from '../../model/model.ts';
import { isProfile } from '../../model/selection/profiles.ts';
import type { AgentFront, ToolStep } from '../events.ts';
import { named } from '../extensions/skills.ts';
import { GENERAL, type Role, toolsOf } from '../extensions/sub-agents.ts';
import { work } from '../loop.ts';
import { ModelSession } from '../model/model-session.ts';
import { workspace } from '../workspace.ts';
import { boardText } from './task-board.ts';
import { defineTool, described, readOnlyAction, type Tool, type ToolAction, type Workspace } from './tool.ts';

/** What a sub-agent gets from the agent that starts it. */
export interface Parent {
  modelFor(role: Role): Promise<Model>;
  briefing(role: Role, tools: readonly Tool[], room: number): string;
}

const ONLY_FOR_PARENT = ['delegate', 'ask_user', 'remember'];
const AS_SUB_AGENT =
  'You are a sub-agent. Another agent gave you this task, and sees only your last reply, so put all that it needs there.';

/** It cannot hand the terminal over, because others may be drawing on it. */
function childFront(parent: AgentFront, agent: string, onSteps: (steps: ToolStep[]) => void): AgentFront {
  const earlier: ToolStep[] = [];
  return {
    explain: parent.explain,
    emit(event) {
      if (event.type === 'steps') {
        onSteps([...earlier, ...event.steps]);
        if (!event.ended) return;
        earlier.push(...event.steps);
        parent.emit({ type: 'delegated', agent, steps: event.steps });
      } else if (event.type === 'usage') parent.emit({ ...event, window: 0 });
      else if (event.type === 'edited' || event.type === 'board') parent.emit(event);
    },
    approve: (requests, signal) =>
      parent.approve(
        requests.map((request) => ({ ...request, agent })),
        signal,
      ),
    inquire: (inquiries, signal) =>
      parent.inquire(
        inquiries.map((inquiry) => ({ ...inquiry, question: `${agent}: ${inquiry.question}` })),
        signal,
      ),
  };
}

/** The steps that did not succeed, and that no later one has made good. */
function unsuccessful(steps: readonly ToolStep[]): ToolStep[] {
  const succeeded = ({ tool, subject }: ToolStep, after: number): boolean =>
    steps.slice(after).some((later) => later.status === 'done' && later.tool === tool && later.subject === subject);
  return steps.filter((step, index) => !succeeded(step, index));
}

function delegating(role: Role, task: string, parent: Parent, above: Workspace): ToolAction['perform'] {
  return (_approval, step, report) =>
    above.turn.subAgents.runExclusive(async () => {
      const { session, turn } = above;
      const [started, boardBefore] = [Date.now(), boardText(turn.board)];
      const front = childFront(above.front, role.name, (steps) => {
        step.inner = steps.filter(({ subject, status }) => subject || status !== 'waiting');
        report();
      });
      const model = await parent.modelFor(role);
      const engine = new ModelSession(model, await model.abilities(), session.settings, front);
      const tools = toolsOf(role, above.tools).filter(({ name }) => !ONLY_FOR_PARENT.includes(name));
      const { answer, stop } = await work({
        thread: {
          entries: [{ role: 'user', content: [task, boardBefore].filter(Boolean).join('\n\n') }],
          board: turn.board,
        },
        engine,
        about: `${AS_SUB_AGENT}\n${parent.briefing(role, tools, engine.room)}`,
        place: workspace({ ...above, front, tools, room: engine.room }, session),
        mostSteps: Math.min(role.mostSteps ?? Number.POSITIVE_INFINITY, session.settings.max_steps),
      });
      const board = boardText(turn.board);
      const steps = step.inner ?? [];
      const missed = unsuccessful(steps);
      const amounts = ['failed', 'declined', 'blocked'].flatMap((status) => {
        const { length } = missed.filter((one) => one.status === status);
        return length > 0 ? `${length} ${status}` : [];
      });
      const names = missed.map(({ tool, subject, status }) => `${tool} ${clipped(subject, 100)} (${status})`.trim());
      const hasFailed = stop !== undefined || missed.some(({ status }) => status === 'failed');
      return {
        text: [
          answer,
          stop && 'The sub-agent was stopped before it had finished.',
          missed.length > 0 && `These steps of the sub-agent did not succeed: ${listed(names, 8)}.`,
          board !== boardBefore && board,
        ]
          .filter(Boolean)
          .join('\n\n'),
        status: hasFailed ? 'failed' : missed.length > 0 ? 'declined' : 'done',
        outcome: `${stop ? 'unfinished after ' : ''}${[count(steps.length, 'call'), ...amounts, duration(Date.now() - started)].join(', ')}`,
      };
    });
}

export function delegateTool(roles: readonly Role[], parent: Parent): Tool {
  const tool = defineTool(
    {
      name: 'delegate',
      about:
        'Give a large, separate task to a sub-agent, which reports back. Several calls in one reply work at the same time.',
      shape: {
        task: described(z.string().check(z.regex(/\S/)), 'All that it must know: it sees nothing of this conversation'),
        agent: z.optional(described(z.string(), "A sub-agent's name. Default: a general one")),
      },
    },
    ({ task, agent }, place) => {
      const all = [...roles, GENERAL];
      const role = named(agent?.replace(/^general-purpose$/, '') || GENERAL.name, all);
      if (!role)
        throw new DriftError(
          `There is no sub-agent ${agent}.`,
          `There are ${listed(
            all.map(({ name }) => name),
            30,
          )}.`,
        );
      return {
        subject: `${role.name}${isProfile(role.model ?? '', place.session.settings) ? ` on ${role.model}` : ''}: ${clipped(task.replace(/\s+/g, ' '), 70)}`,
        ...readOnlyAction(place),
        perform: delegating(role, task, parent, place),
      };
    },
  );
  return { ...tool, isUsers: roles.length > 0 };
}
