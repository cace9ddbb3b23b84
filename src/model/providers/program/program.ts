// A program as a model: a coding agent with its tools off, or any command that reads a prompt and prints a reply.
import { basename } from 'node:path';
import type { Profile } from '../../../config/schema.ts';
import { DriftError, usageError } from '../../../core/errors.ts';
import { findProgram } from '../../../runner/probe.ts';
import type { Model } from '../../model.ts';
import type { NamedProfile, Provider } from '../provider.ts';
import { commandWords } from './command.ts';

/** Claude Code and some others are missing because their terms forbid use by another program. */
const AGENTS = ['codex', 'pi', 'opencode', 'copilot'] as const;
export type ModelAgentName = (typeof AGENTS)[number];

const ASSUMED_WINDOW = 32_768;

type Named = Pick<Profile, 'agent' | 'command'>;

function wordsOf({ agent, command }: Named): string[] {
  if (command) return commandWords(command);
  if (AGENTS.includes(agent as ModelAgentName)) return [agent as string];
  throw usageError('The profile needs a program.', `Give --command, or after its name one of ${AGENTS.join(', ')}.`);
}

const nameOf = ({ agent, command = '' }: Named): string => agent ?? basename(commandWords(command)[0] ?? '');

function requireInstalled(profile: Named): void {
  const [name = ''] = wordsOf(profile);
  if (name.includes('/') && !name.startsWith('/'))
    throw usageError(`The program runs in an empty folder, where there is no ${name}.`, 'Give its whole path.');
  if (!findProgram(name))
    throw new DriftError(`The program ${name} is not installed, or cannot be run.`, 'Install it, or check your PATH.');
}

/** Drift cannot know what a program does with a prompt, so each counts as remote. */
const destination = (profile: Named): string => `the service behind ${nameOf(profile)}`;

async function open(profile: NamedProfile): Promise<Model> {
  if (process.env.DRIFT_AS_MODEL)
    throw new DriftError('A program that serves as a model asked Drift to run another.', 'Give it another profile.');
  requireInstalled(profile);
  const name = nameOf(profile);
  return {
    provider: 'program',
    name: profile.model ? `${name} (${profile.model})` : name,
    remoteHost: destination(profile),
    neverReasons: true,
    abilities: async () => ({ tools: false, thinks: false, window: ASSUMED_WINDOW }),
    chat: async (request) => (await import('./ask.ts')).ask(wordsOf(profile), profile, request),
  };
}

export const program: Provider = {
  title: 'as a program',
  templates: Object.fromEntries(AGENTS.map((agent) => [agent, { agent }])),
  destination,
  validate(profile) {
    if (profile.endpoint || profile.key_env || profile.key_command || (profile.command && profile.model))
      throw usageError('A program has no server or key, and takes its options in --command.', 'Leave that flag out.');
    requireInstalled(profile);
  },
  discover: async () =>
    AGENTS.filter((agent) => findProgram(agent)).map((agent) => ({ template: agent, found: `${agent} is installed` })),
  open,
};
