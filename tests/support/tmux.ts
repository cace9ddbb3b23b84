// A real terminal: a tmux server of its own, in a scratch home, with `drift` on its PATH.
import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { afterThisTest } from './fixtures.ts';
import { until } from './home.ts';

export class Terminal {
  private home;
  private typed = '';

  constructor(home, { shell = ['bash', '--norc'], columns = 100, env = {} } = {}) {
    this.home = home;
    mkdirSync(`${home.path}/.bin`, { recursive: true });
    writeFileSync(`${home.path}/.bin/drift`, `#!/bin/sh\nexec '${process.execPath}' '${home.entry}' "$@"\n`, {
      mode: 0o755,
    });
    Object.assign(home.env, { PATH: `${home.path}/.bin:${home.env.PATH}`, PS1: '> ', ...env });
    this.tmux('-f', '/dev/null', 'new-session', '-d', '-x', String(columns), '-y', '50', '-c', home.work, ...shell);
    afterThisTest(() => this.tmux('kill-server'));
  }

  tmux(...args) {
    return execFileSync('tmux', ['-u', '-S', `${this.home.path}/.tmux`, ...args], {
      env: this.home.env,
      encoding: 'utf8',
    });
  }

  get screen() {
    return this.tmux('capture-pane', '-p', '-S', '-200').trimEnd();
  }

  type(text) {
    this.typed = text.trim();
    this.tmux('send-keys', '-l', '--', text.replace(/;$/, '\\;'));
    return this;
  }

  press(...keys) {
    // Readline drops a NUL that arrives in one burst with text, which no person's typing does.
    for (let tries = 0; keys[0] === 'C-Space' && tries < 1000 && !this.screen.endsWith(this.typed); tries++);
    this.typed = '';
    this.tmux('send-keys', ...keys);
    return this;
  }

  enter(line) {
    return this.type(line).press('Enter');
  }

  async sees(expected) {
    const matches = () => (typeof expected === 'string' ? this.screen.includes(expected) : expected.test(this.screen));
    await until(matches, () => `${expected} on this screen:\n${this.screen}`);
    return this;
  }
}
