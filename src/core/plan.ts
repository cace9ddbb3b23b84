import * as z from 'zod/mini';

// The Python Drift stores absent fields as null.
const maybe = <T extends z.ZodMiniType>(schema: T) =>
  z.optional(
    z.pipe(
      z.nullable(schema),
      z.transform((value) => value ?? undefined),
    ),
  );

export const PlanSchema = z.object({
  summary: z.string(),
  risk: z.enum(['low', 'medium', 'high']),
  commands: z.array(z.object({ command: z.string(), description: z.string(), dry_run: maybe(z.string()) })),
  explanation: z.string(),
  affected_files: maybe(z.array(z.string())),
  clarification_needed: maybe(z.array(z.object({ question: z.string(), options: maybe(z.array(z.string())) }))),
});

export type Plan = z.infer<typeof PlanSchema>;
export type Question = NonNullable<Plan['clarification_needed']>[number];

/** The plan for a command that no model proposed. Its risk is set when it is checked. */
export function planOf(command: string): Plan {
  return { summary: '', risk: 'medium', commands: [{ command, description: '' }], explanation: '' };
}

export function commandsOf(plan: Plan): string[] {
  return plan.commands.map((step) => step.command);
}
