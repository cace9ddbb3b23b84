// How a program is given a prompt, and how its reply is read.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parsedJson } from '../../transport/http.ts';

export interface Prompt {
  system: string;
  conversation: string;
  model: string | undefined;
  /** For files that go with the call. It is not the folder that the program runs in. */
  folder: string;
}

interface Call {
  args: string[];
  input: string;
  env?: NodeJS.ProcessEnv;
}

export interface ProgramCaller {
  /** Other users can see a program's arguments, so no part of the prompt is among them. */
  call(prompt: Prompt): Call | Promise<Call>;
  /** What its output so far holds. */
  read(stdout: string): { text: string; error?: string | undefined };
}

export function saved(folder: string, name: string, text: string): string {
  const file = join(folder, name);
  writeFileSync(file, text);
  return file;
}

export const eventsIn = <Event>(stdout: string): Event[] =>
  stdout.split('\n').flatMap((line) => parsedJson<Event>(line) ?? []);
export const modelFlag = (model: string | undefined): string[] => (model ? ['--model', model] : []);

export const wholeText = ({ system, conversation }: Prompt): string => `${system}\n\n${conversation}`;

/** Any program: the whole prompt goes in, and the reply comes out. */
export const PLAIN: ProgramCaller = {
  call: (prompt) => ({ args: [], input: wholeText(prompt) }),
  read: (text) => ({ text }),
};
