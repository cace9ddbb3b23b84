// Named agents: a prompt of their own, and perhaps fewer tools and another profile.
import { basename } from 'node:path';
import type { Tool } from '../tools/tool.ts';
import { Document } from './front-matter.ts';

export interface Role {
  name: string;
  description: string;
  body: string;
  /** Undefined stands for all. */
  tools?: string[] | undefined;
  withheld?: string[] | undefined;
  /** It counts only if it names one of the user's profiles. */
  model?: string;
  mostSteps?: number | undefined;
}

export const GENERAL: Role = { name: 'general', description: 'Any task.', body: '' };

/** What other clients call Drift's tools. */
const OTHER_NAMES: Record<string, string[]> = {
  read_file: ['read', 'read_many_files'],
  write_file: ['write'],
  edit_file: ['edit', 'multiedit', 'replace'],
  list: ['ls', 'list_directory', 'glob'],
  glob: ['find'],
  grep: ['grep_search', 'search_file_content'],
  shell: ['bash', 'run_shell_command'],
  ask_user: ['askuserquestion'],
  load_skill: ['skill', 'activate_skill'],
  delegate: ['task', 'agent'],
  update_board: ['todowrite', 'write_todos'],
  remember: ['save_memory'],
};
/** These change nothing, so an agent has them unless they are withheld. */
const GIVEN_TO_ALL = ['update_board', 'load_skill'];

export function readRole(path: string): Role {
  const document = new Document(path);
  return {
    name: document.nameOr(basename(path).replace(/\.md$/i, '')),
    description: document.description,
    body: document.body,
    tools: document.names('tools'),
    withheld: [...(document.names('disallowedtools') ?? []), ...document.turnedOff('tools')],
    model: document.text('profile') || document.text('model'),
    mostSteps: Number.parseInt(document.text('maxturns'), 10) || undefined,
  };
}

function isAmong({ name, family }: Tool, written: readonly string[]): boolean {
  const spellings = [name, ...(family ? [family] : []), ...(OTHER_NAMES[name] ?? [])].map((one) => one.toLowerCase());
  return written
    .map((word) => word.toLowerCase())
    .some(
      (word) => spellings.includes(word) || (word.endsWith('*') && name.toLowerCase().startsWith(word.slice(0, -1))),
    );
}

/** A role can only take tools away. */
export function toolsOf({ tools, withheld = [] }: Role, offered: readonly Tool[]): Tool[] {
  return offered.filter((tool) => (!tools || isAmong(tool, [...tools, ...GIVEN_TO_ALL])) && !isAmong(tool, withheld));
}
