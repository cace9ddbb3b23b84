// Why work that only reads is asked about, in words.
import type { ApprovalRequest } from '../../agent/events.ts';
import { type Wording, worded } from '../../core/words.ts';

type Concern = NonNullable<ApprovalRequest['concern']>;

const CONCERNS: Wording<Concern> = {
  outside: ({ path }) => `${path} is outside the project.`,
  'secret-file': ({ path }) => `${path} may hold secrets.`,
  'too-large': ({ path }) => `${path} is too large to check for secrets.`,
  'secret-in-repository': ({ path }) => `The repository holds ${path}, which may hold secrets.`,
  'unknown-input': ({ name }) => `What ${name} reads is known only when it runs.`,
  'unnamed-files': ({ name }) => `${name} can reach files that the command does not name.`,
  'moved-program': ({ name }) => `PATH now leads to another ${name}.`,
  'changed-variable': ({ name }) => `${name} has been changed, and can alter what a program does.`,
  'unknown-repository': 'git may be pointed at a repository that was not checked for secrets.',
  'slow-repository': 'The repository could not be checked for secrets in time.',
  'unknown-folder': 'The folder that it works in is known only when it runs.',
  'unknown-values': 'What it reads depends on values that are known only when it runs.',
  'reads-secrets': 'It reads files that may hold secrets.',
  environment: 'It can show the environment, which may hold secrets.',
  'git-internals': 'git can show credentials, or files that it does not track.',
  network: 'It uses the network.',
  'shell-state': "It may read or change the shell's state.",
  'takes-terminal': 'It takes the terminal.',
  remembers: ({ path }) => `It would be added to ${path}, which every later chat is told. You can edit that file.`,
};

export function concernText(concern: Concern): string {
  return `${'isUnnamed' in concern ? 'It can reach more than it names: ' : ''}${worded(CONCERNS, concern)}`;
}
