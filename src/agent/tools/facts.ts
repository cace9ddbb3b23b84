// facts.md: what every chat is told about the user. They can read and edit it.
import { appendFileSync } from 'node:fs';
import * as z from 'zod/mini';
import { driftPath, ensureDriftHome } from '../../config/home.ts';
import { attempt, MISSING } from '../../core/errors.ts';
import { readText } from '../../core/files.ts';
import { shortPath } from '../../core/paths.ts';
import { redact } from '../../secrets/redact.ts';
import { defineTool, readOnlyAction, type Tool } from './tool.ts';

export const factsPath = (): string => driftPath('facts.md');

export function factsAboutUser(): string[] {
  const lines = (attempt(MISSING, () => readText(factsPath())) ?? '').split(/[\r\n]+/);
  return lines.map((line) => line.replace(/^\s*[-*]\s/, '').trim()).filter((line) => line && !line.includes('\0'));
}

export const REMEMBERING_TOOL: Tool = defineTool(
  {
    name: 'remember',
    about: 'Keep a lasting fact about the user, such as a preference, for all later conversations.',
    shape: { fact: z.string().check(z.regex(/\S/), z.maxLength(400)) },
  },
  (input, place) => {
    const fact = redact(input.fact.replace(/\s+/g, ' ').trim());
    const file = shortPath(factsPath(), place.session.world);
    return {
      subject: fact,
      proposal: readOnlyAction(place).proposal,
      // A file or a page that the model has read may have put it up to this.
      concern: { kind: 'remembers', path: file },
      async perform() {
        ensureDriftHome();
        const gap = /[^\n]$/.test(readText(factsPath()) ?? '') ? '\n' : '';
        if (!factsAboutUser().includes(fact)) appendFileSync(factsPath(), `${gap}- ${fact}\n`, { mode: 0o600 });
        return { text: 'It is kept.', outcome: `added to ${file}` };
      },
    };
  },
);
