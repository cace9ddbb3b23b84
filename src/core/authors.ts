// Those who run commands that Drift only guards.

export const AGENT_TITLES = {
  claude: 'Claude Code',
  codex: 'Codex',
  gemini: 'Gemini CLI',
  cursor: 'Cursor',
  opencode: 'OpenCode',
  pi: 'pi',
} as const;

export type AgentName = keyof typeof AGENT_TITLES;
export type Author = AgentName | 'shell';

export const AGENT_NAMES = Object.keys(AGENT_TITLES) as AgentName[];

export const isAgent = (name: string | undefined): name is AgentName => Object.hasOwn(AGENT_TITLES, name ?? '');

/** Such as "by Codex". */
export const byWhom = (runner: Author): string => (isAgent(runner) ? `by ${AGENT_TITLES[runner]}` : 'typed by you');
