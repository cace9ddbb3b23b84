import * as z from 'zod/mini';
import type { ToolName } from '../../config/schema.ts';
import { DriftError, orUndefined } from '../../core/errors.ts';
import type { ToolSpec } from '../../model/model.ts';
import type { CarriedState } from '../../runner/shell.ts';
import type { Session } from '../../workflow/front.ts';
import type { AgentFront, Request, Status } from '../events.ts';

/** What the tools of one turn work with. */
export interface Workplace {
  /** Its world is where the shell now is. */
  readonly session: Session;
  root: string;
  /** What the user asked for, which the history keeps with each run. */
  query: string;
  shell: CarriedState;
  front: AgentFront;
  signal: AbortSignal;
  /** The most characters that a result can have. */
  room: number;
}

export interface Result {
  /** For the model. */
  text: string;
  status?: Status;
  outcome?: string;
  /** The id of a run that can be undone. */
  run?: string | undefined;
}

/** A call that has been checked, and can be shown or done. */
export interface Action extends Partial<Omit<Request, 'step'>> {
  subject: string;
  /** It only reads, and has no concern. */
  isSafe: boolean;
  /** What an approval rests on. If that is another by the time of the run, the user is asked again. */
  stake?: string;
  /** The existing files that it would change without naming them. One more of these is asked about again too. */
  reaches?: string[];
  perform(stepId: string): Promise<Result>;
}

export interface Tool {
  name: ToolName;
  spec: ToolSpec;
  /** `watched`: the user may be shown a preview. Throws what the model has to correct. */
  prepare(json: string, place: Workplace, watched: boolean): Promise<Action>;
}

export const described = <Schema extends z.ZodMiniType>(schema: Schema, description: string): Schema =>
  schema.check(z.describe(description));

export function defineTool<Shape extends z.core.$ZodLooseShape>(
  { name, about, shape }: { name: ToolName; about: string; shape: Shape },
  prepare: (input: z.infer<z.ZodMiniObject<Shape>>, place: Workplace, watched: boolean) => Action | Promise<Action>,
): Tool {
  const schema = z.object(shape);
  const { $schema: _, ...parameters } = z.toJSONSchema(schema, { io: 'input' });
  return {
    name,
    spec: { name, description: about, parameters },
    async prepare(json, place, watched) {
      // Models write null for what they leave out.
      const given = orUndefined(() => JSON.parse(json || '{}', (_key, value) => value ?? undefined));
      const input = schema.safeParse(given);
      if (input.success) return prepare(input.data, place, watched);
      const field = input.error.issues[0]?.path.join('.');
      throw new DriftError(
        field ? `The argument "${field}" is missing or wrong.` : 'The arguments are not a JSON object.',
      );
    },
  };
}
