// Questions that are put on the terminal.

import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import prompts from 'prompts';
import { Cancelled } from '../../core/errors.ts';
import { readText } from '../../core/files.ts';
import type { Question } from '../../core/plan.ts';
import { readKeys, readLine, withKeyboard } from './keyboard.ts';
import { LiveRows } from './live.ts';
import type { Output } from './output.ts';
import { oneLine } from './text.ts';

const KEY_WAIT_MS = 5000;

async function pick<T>(question: Omit<prompts.PromptObject, 'name'>): Promise<T | undefined> {
  const { value } = await withKeyboard((stdin) =>
    prompts({ ...question, name: 'value', stdin, stdout: process.stderr }),
  );
  return value;
}

export function confirm(page: Output, question: string): Promise<boolean> {
  return withKeyboard((input) => {
    page.print(page.rows(`${oneLine(question)} ${page.paint.dim('[y/n]')}`));
    return readKeys(input, (key) => (/^[yn]$/i.test(key) ? /y/i.test(key) : undefined));
  });
}

export function askWords(page: Output, label: string, initial?: string): Promise<string | undefined> {
  return withKeyboard((input) => readLine(input, `  ${page.paint.cyan(label)} `, initial));
}

export async function answer(page: Output, { question, options = [] }: Question): Promise<string> {
  const choices = [
    ...options.map((option) => ({ title: oneLine(option), value: option })),
    { title: 'Something else…', value: '' },
  ];
  if (options.length === 0) page.print(page.rows(page.paint.bold(oneLine(question))));
  const chosen =
    options.length > 0 ? await pick<string>({ type: 'select', message: oneLine(question), choices, hint: ' ' }) : '';
  const words = chosen === '' ? await askWords(page, '›') : chosen;
  if (words === undefined) throw new Cancelled();
  return words.trim();
}

export function chooseSteps(commands: string[]): Promise<string[] | undefined> {
  const choices = commands.map((command) => ({ title: oneLine(command), value: command, selected: true }));
  return pick({
    type: 'multiselect',
    message: 'Steps to keep',
    choices,
    instructions: false,
    hint: 'Space toggles, Enter accepts',
    min: 1,
  });
}

/** Opens a file in the user's editor. Returns whether the editor ended well. */
export async function openEditor(file: string): Promise<boolean> {
  const editor = process.env.VISUAL || process.env.EDITOR || 'vi';
  return !(
    await execa('sh', ['-c', `${editor} "$1" </dev/tty >/dev/tty`, 'sh', file], { stdio: 'inherit', reject: false })
  ).failed;
}

/** In the line, or in the user's editor if it has characters that a line cannot hold. */
export async function editCommand(page: Output, command: string, label: string): Promise<string | undefined> {
  if (oneLine(command) === command) return askWords(page, label, command);
  const folder = mkdtempSync(join(tmpdir(), 'drift-'));
  const file = join(folder, 'command.sh');
  try {
    writeFileSync(file, `${command}\n`);
    const edited = (await openEditor(file)) ? readText(file) : undefined;
    return (command.includes('\r') ? edited : edited?.replaceAll('\r\n', '\n'))?.replace(/\n$/, '');
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** Whether the widget's key, or the first press of it, comes through within a few seconds. */
export function awaitKey(page: Output, key: string): Promise<boolean> {
  const [modifier, name = ''] = key.split(' ', 1).join('').split('-');
  const char = name === 'space' ? ' ' : name;
  const expected = modifier === 'alt' ? `\x1b${char}` : String.fromCharCode(char.charCodeAt(0) & 0x1f);
  const live = new LiveRows(page);
  return withKeyboard((input) => {
    live.draw(page.rows(`Press ${key} now.`));
    return Promise.race([
      readKeys(input, (pressed) => pressed === expected),
      sleep(KEY_WAIT_MS, false, { ref: false }),
    ]);
  }).finally(() => live.draw([]));
}
