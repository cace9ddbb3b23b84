import * as z from 'zod/mini';
import type { ToolName } from '../../config/schema.ts';
import { attempt, DriftError, MALFORMED } from '../../core/errors.ts';
import { physicalPath } from '../../effects/files/locate.ts';
import type { ToolSpec } from '../../model/model.ts';
import type { Preview } from '../../preview/preview.ts';
import type { CarriedState } from '../../runner/shell.ts';
import type { Proposal, Session } from '../../workflow/front.ts';
import type { Approval } from '../../workflow/prepare.ts';
import { assessWork } from '../../workflow/proposal.ts';
import type { AgentFront, ApprovalRequest, StepStatus, ToolStep } from '../events.ts';
import type { Turn } from '../turn.ts';

/** What the tools of one agent work with during a turn. */
export interface Workspace {
  /** Its world is where the shell now is. */
  readonly session: Session;
  root: string;
  /** What the user asked for, which the history keeps with each run. */
  query: string;
  shell: CarriedState;
  tools: readonly Tool[];
  turn: Turn;
  front: AgentFront;
  signal: AbortSignal;
  /** The most characters that a result can have. */
  room: number;
}

export interface ToolResult {
  /** For the model. */
  text: string;
  status?: StepStatus;
  outcome?: string | undefined;
  hasChangedFiles?: boolean;
}

/** A call that has been checked, and can be shown or done. */
export interface ToolAction extends Pick<ApprovalRequest, 'concern' | 'edit'> {
  subject: string;
  proposal: Proposal;
  /** It runs no command and writes nothing. */
  onlyLooks?: boolean;
  /** What it will do, where that is known better than its effects tell. */
  preview?: Preview;
  /** Neither auto mode nor an earlier "always" covers it. */
  alwaysAsks?: boolean;
  /** `report` shows the step again, once it has been changed. */
  perform(approval: Approval, step: ToolStep, report: () => void): Promise<ToolResult>;
}

/** For a tool that runs nothing and writes nothing. `path` is what it reads, if anything. */
export function readOnlyAction(
  { query, session }: Workspace,
  path?: string,
): Pick<ToolAction, 'proposal' | 'onlyLooks'> {
  const proposal = assessWork(query, { kind: 'read', paths: path ? [path] : [] }, session);
  return { onlyLooks: true, proposal: { ...proposal, precondition: path && physicalPath(path) } };
}

export interface Tool {
  name: string;
  spec: ToolSpec;
  /** Its MCP server, and the name under which settings can speak of all that server's tools. */
  server?: string;
  family?: string;
  /** The user set it up, so even a model that is told of no other tool hears of it. */
  isUsers?: boolean;
  /** Throws what the model has to correct. */
  prepare(json: string, place: Workspace): Promise<ToolAction>;
}

export const described = <Schema extends z.ZodMiniType>(schema: Schema, description: string): Schema =>
  schema.check(z.describe(description));

export function argumentsIn(json: string): Record<string, unknown> {
  // Models write null for what they leave out.
  const given = attempt(MALFORMED, () => JSON.parse(json || '{}', (_key, value) => value ?? undefined));
  if (typeof given === 'object' && !Array.isArray(given)) return given;
  throw new DriftError('The arguments are not a JSON object.');
}

export function defineTool<Shape extends z.core.$ZodLooseShape>(
  { name, about, shape }: { name: ToolName; about: string; shape: Shape },
  prepare: (input: z.infer<z.ZodMiniObject<Shape>>, place: Workspace) => ToolAction | Promise<ToolAction>,
): Tool {
  const schema = z.object(shape);
  const { $schema: _, ...parameters } = z.toJSONSchema(schema, { io: 'input' });
  return {
    name,
    spec: { name, description: about, parameters },
    async prepare(json, place) {
      const input = schema.safeParse(argumentsIn(json));
      if (input.success) return prepare(input.data, place);
      throw new DriftError(`The argument "${input.error.issues[0]?.path.join('.')}" is missing or wrong.`);
    },
  };
}
