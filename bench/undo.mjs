// Runs each case through `drift run` and `drift undo` in a scratch home, and compares the whole home before and after.
// Usage: node bench/undo.mjs [CASES.jsonl] [--ordinary | --zsh]   Each line is {"name", "setup", "command"}. DRIFT_REHEARSE=0 is passed on.
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { load, ROOT } from './load.mjs';

const { Home, treeState, until, FakeServer, plan } = await load(
  '../tests/support/home',
  '../tests/support/fake-server',
);
const file = process.argv.slice(2).find((word) => !word.startsWith('--')) ?? `${ROOT}bench/undo.jsonl`;
const cases = readFileSync(file, 'utf8')
  .split('\n')
  .filter((line) => line.trim())
  .map((line) => JSON.parse(line));

/** The command as a model's answer, run by the widget in zsh. The shell's own files are kept out of the home. */
async function throughZsh(home, command) {
  const [server, dotfiles] = [await new FakeServer([plan(command)]).listen(), new Home()];
  dotfiles.sh(`echo "PS1='> '" > ~/.zshrc; '${process.execPath}' '${home.entry}' init zsh >> ~/.zshrc`);
  const env = { ...home.env, ZDOTDIR: dotfiles.path, OLLAMA_HOST: server.url, DRIFT_ATTEMPTS: '1' };
  const tmux = (...args) => execFileSync('tmux', ['-S', `${dotfiles.path}/tmux`, ...args], { env, encoding: 'utf8' });
  const sees = (pattern) => until(() => pattern.exec(tmux('capture-pane', '-p').trimEnd()));
  tmux('-f', '/dev/null', 'new-session', '-d', '-x', '150', '-y', '60', '-c', home.work, 'zsh');
  await sees(/>$/);
  tmux('send-keys', 'go ahead', 'C-Space');
  const [screen] = await sees(/^.*esc cancel$/s);
  tmux('send-keys', ...(screen.includes('Type yes') ? ['yes', 'Enter'] : ['y']));
  await until(() => existsSync(`${home.store}/history.jsonl`));
  await sees(/\n>$/);
  tmux('kill-server');
  await server.close();
  dotfiles.remove();
  return { stderr: screen };
}

let exact = 0;
for (const { name, setup, command } of cases) {
  const home = new Home({ DRIFT_REHEARSE: process.env.DRIFT_REHEARSE });
  if (process.argv.includes('--ordinary')) home.asOrdinaryUser();
  home.sh(setup);
  const before = treeState(home.path);
  const run = await (process.argv.includes('--zsh') ? throughZsh(home, command) : home.run(command));
  const changed = JSON.stringify(treeState(home.path)) !== JSON.stringify(before);
  const undo = await home.drift(['undo', '--yes']);
  const after = treeState(home.path);
  const wrong = Object.keys({ ...before, ...after }).filter((path) => before[path] !== after[path]);
  if (changed && wrong.length === 0 && undo.code === 0) exact++;
  else
    console.log(`${name}: ${changed ? wrong.join(', ') : 'the command changed nothing'}\n${run.stderr}${undo.stderr}`);
  home.remove();
}
console.log(`${exact} of ${cases.length} restored exactly`);
