// A real interactive shell under Drift's guard, in tmux, that lines are typed into.
import { execFileSync } from 'node:child_process';
import { mkdirSync, statSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { FUNCTIONS } from './turns.ts';

export type ShellName = 'bash' | 'zsh' | 'fish';

const LONGEST_WAIT_MS = 60_000;

export class Typist {
  private readonly shell: ShellName;
  private readonly folder: string;

  constructor(shell: ShellName, scratch: string) {
    this.shell = shell;
    this.folder = `${scratch}/${shell}`;
    mkdirSync(`${this.folder}/fish/generated_completions`, { recursive: true });
  }

  private tmux(...words: string[]): string {
    return execFileSync('tmux', ['-u', '-S', `${this.folder}/tmux`, '-f', '/dev/null', ...words], { encoding: 'utf8' });
  }

  /** Each prompt adds a byte to a file. A question of Drift's is answered with no. */
  private async untilPrompt(act: () => void): Promise<void> {
    const prompts = () => statSync(`${this.folder}/prompts`).size;
    const count = prompts();
    act();
    for (let waited = 0; prompts() === count; waited += 5) {
      await sleep(5);
      if (waited % 400 !== 395) continue;
      const screen = this.tmux('capture-pane', '-p').trimEnd();
      if (waited > LONGEST_WAIT_MS) throw new Error(`No prompt came:\n${screen}`);
      if (screen.endsWith('esc cancel')) return;
    }
  }

  async start(cwd: string): Promise<void> {
    const { shell, folder } = this;
    const [note, init] = [`echo >> ${folder}/prompts`, `source ${process.env.DRIFT_HOME}/drift.${shell}`];
    const rc = {
      bash: `${FUNCTIONS.bash}; PS1='$(${note})> '; unset HISTFILE; ${init}`,
      zsh: `${FUNCTIONS.bash}; setopt prompt_subst rm_star_silent; PS1='$(${note})> '; ${init}`,
      fish: `${FUNCTIONS.fish}; set fish_greeting; set fish_autosuggestion_enabled 0; function fish_prompt; echo -n '> '; end; ${init}
        function noted --on-event fish_prompt; ${note}; end`,
    }[shell];
    writeFileSync(`${folder}/.zshrc`, rc);
    writeFileSync(`${folder}/prompts`, '');
    const words = { bash: ['--rcfile', `${folder}/.zshrc`], zsh: ['-d'], fish: ['-C', `source ${folder}/.zshrc`] }[
      shell
    ];
    const places = ['ZDOTDIR', 'XDG_CONFIG_HOME', 'XDG_DATA_HOME', 'XDG_CACHE_HOME'].map((name) => `${name}=${folder}`);
    await this.untilPrompt(() =>
      this.tmux('new-session', '-d', '-x', '400', '-y', '60', '-c', cwd, 'env', ...places, shell, ...words, '-i'),
    );
  }

  /** Returns the screen. The line's own output is left out, and it cannot ask anything. */
  async type(line: string, isBare: boolean = false): Promise<string> {
    const quiet = this.shell === 'fish' ? `begin; ${line}; end` : `{ ${line}; }`;
    const text = isBare ? line : `${quiet} </dev/null >/dev/null 2>&1`;
    await this.untilPrompt(() => this.tmux('send-keys', '-l', '--', text, ';', 'send-keys', 'Enter'));
    return this.tmux('capture-pane', '-p', '-J');
  }

  stop(): void {
    this.tmux('kill-server');
  }
}
