const RISKS = ['low', 'medium', 'high', 'blocked'] as const;
export type Risk = (typeof RISKS)[number];

export interface Reason {
  rule: string;
  message: string;
}

export interface Verdict {
  risk: Risk;
  readOnly: boolean;
  reasons: Reason[];
}

export function rank(risk: Risk): number {
  return RISKS.indexOf(risk);
}
