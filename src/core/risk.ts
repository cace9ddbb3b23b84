const RISKS = ['low', 'medium', 'high', 'blocked'] as const;
export type Risk = (typeof RISKS)[number];

export function rank(risk: Risk): number {
  return RISKS.indexOf(risk);
}
