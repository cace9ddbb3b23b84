// The one marked block in a shell's start-up file.
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { DriftError, errorCode } from '../../core/errors.ts';
import { quote } from '../../effects/shell/quote.ts';
import type { ShellName } from '../../effects/world.ts';
import { probe } from '../../runner/probe.ts';

/** The opening mark notes what else was done to the file, so that it can be left as it was found. */
const BLOCK = /(?<=^|^\xef\xbb\xbf)# >>> drift >>>(.*)\r?\n(?:\s*\S.*\r?\n){1,3}?\s*# <<< drift <<<\r?(?:\n|$)/gm;
const [MADE_FILE, ADDED_NEWLINE] = [' (new file)', ' (added a newline)'];

/** Every file where the block may be. The first is where it belongs. */
export async function rcFiles(shell: ShellName, platform: string = process.platform): Promise<string[]> {
  const inHome = (name: string): string => join(homedir(), name);
  if (shell === 'fish') return [join(process.env.XDG_CONFIG_HOME || inHome('.config'), 'fish/config.fish')];
  if (shell === 'zsh') {
    // ZDOTDIR is often set in ~/.zshenv without being exported.
    const asked = await probe('zsh', ['-c', 'print -r -- "${ZDOTDIR-}"'], { timeoutMs: 2000 });
    return [join(process.env.ZDOTDIR || asked?.trimEnd().split('\n').at(-1) || homedir(), '.zshrc'), inHome('.zshrc')];
  }
  // macOS's terminals start login shells, which read the first of these that exists, and never .bashrc.
  const login = ['.bash_profile', '.bash_login', '.profile'].map(inHome);
  return [platform === 'darwin' ? (login.find(existsSync) ?? inHome('.bash_profile')) : inHome('.bashrc'), ...login];
}

export function sourcingLine(shell: ShellName, script: string): string {
  const path = quote(script);
  return shell === 'fish'
    ? `if test -r ${path}; source ${path}; end`
    : `if [ -r ${path} ]${shell === 'bash' ? ' && [ -n "${BASH_VERSION-}" ]' : ''}; then . ${path}; fi`;
}

/** As bytes, whatever its encoding, and in place, so that a link stays a link and the mode is kept. */
const read = (file: string): string | undefined => (existsSync(file) ? readFileSync(file, 'latin1') : undefined);

export function hasBlock(file: string): boolean {
  return (read(file) ?? '').search(BLOCK) >= 0;
}

export function addBlock(file: string, line: string): void {
  const old = read(file);
  const block = (note: string): string =>
    `# >>> drift >>>${note}\n${Buffer.from(line).toString('latin1')}\n# <<< drift <<<\n`;
  const appended =
    old === undefined ? block(MADE_FILE) : /(^|\n)$/.test(old) ? old + block('') : `${old}\n${block(ADDED_NEWLINE)}`;
  const text = hasBlock(file) ? (old ?? '').replace(BLOCK, (_, note) => block(note)) : appended;
  if (text === old) return;
  try {
    mkdirSync(dirname(file), { recursive: true });
    // Appending cannot lose what is there, even on a full disk.
    if (text.startsWith(old ?? '')) writeFileSync(file, text.slice(old?.length), { encoding: 'latin1', flag: 'a' });
    else writeFileSync(file, text, 'latin1');
  } catch (error) {
    throw new DriftError(
      `${file} cannot be written (${errorCode(error)}).`,
      `Add this line to your shell's start-up file yourself: ${line}`,
    );
  }
}

export function removeBlock(file: string): void {
  const old = read(file) ?? '';
  const [found] = old.matchAll(BLOCK);
  if (!found) return;
  const wasLast = found.index + found[0].length === old.length;
  const text = old.replace(BLOCK, '');
  if (text === '' && found[1] === MADE_FILE) rmSync(file);
  else writeFileSync(file, wasLast && found[1] === ADDED_NEWLINE ? text.slice(0, -1) : text, 'latin1');
}
