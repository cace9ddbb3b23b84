import { execa } from 'execa';
import { findProgram } from '../../runner/probe.ts';

function copiers(): string[][] {
  const { TMUX, SSH_TTY, SSH_CONNECTION, WAYLAND_DISPLAY, DISPLAY } = process.env;
  // Over ssh, this machine's clipboard is not the user's.
  const local = !SSH_TTY && !SSH_CONNECTION;
  return [
    ...(local ? [['pbcopy'], ['clip.exe']] : []),
    ...(local && WAYLAND_DISPLAY ? [['wl-copy']] : []),
    ...(DISPLAY
      ? [
          ['xclip', '-selection', 'clipboard'],
          ['xsel', '--clipboard', '--input'],
        ]
      : []),
    // tmux drops a program's OSC 52 by default, but sends its own for -w.
    ...(TMUX ? [['tmux', 'load-buffer', '-w', '-']] : []),
  ];
}

/** Returns what to tell the user, which claims no more than is known. */
export async function copyToClipboard(text: string): Promise<string> {
  for (const [program = '', ...args] of copiers()) {
    if (!findProgram(program)) continue;
    const { failed } = await execa(program, args, {
      input: text,
      stdout: 'ignore',
      stderr: 'ignore',
      timeout: 2000,
      reject: false,
    });
    if (!failed)
      return program === 'tmux' ? "It is in tmux's buffer, and Drift asked the terminal to copy it too." : 'Copied.';
  }
  process.stderr.write(`\x1b]52;c;${Buffer.from(text).toString('base64')}\x07`);
  return 'Drift asked the terminal to copy it, which not every terminal does.';
}
