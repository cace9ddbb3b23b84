import { needs, scratchHome } from '../support/fixtures.ts';
import { besidePlugin, openShell, scenarios } from './scenarios.ts';

describe('bash', () => scenarios('bash', 'bash'));
describe('bash 4.4', () => scenarios('bash', 'bash44'));
besidePlugin('bash', 'starship', 'eval "$(starship init bash)"', 'starship');

needs('tmux', 'bash')("the user's own binding of Enter comes back", async () => {
  const { terminal, ask, recorded } = await openShell('bash', 'bash', ['true'], {
    before: 'bind \'"\\C-m": " mine\\C-j"\'',
  });
  await (await ask()).press('Enter').sees(/> true$/);
  terminal.press('Enter');
  await recorded(1);
  // Until the prompt is back, the terminal turns Enter into Ctrl+J.
  await terminal.sees(/> true\ntop\n>$/);
  await terminal.enter('echo').sees(/^mine$/m);
});

needs('tmux')('the fallback for old bash runs in the shell, and keeps a cancelled request in the history', async () => {
  const { terminal, ask, recorded, server } = await openShell('bash', 'bash', ['cd sub && touch made && false'], {
    // With DRIFT_TEST_BSD, the bash on the PATH is really that old.
    env: process.env.DRIFT_TEST_BSD ? {} : { DRIFT_OLD_BASH: '1' },
    setup: 'mkdir sub',
  });
  const request = "let's do $(id) !!";
  await (await ask(request)).press('Escape').sees(/>$/);
  await terminal.press('Up').sees(`> ${request}`);
  (await ask('')).press('y');
  expect(await recorded(1)).toMatchObject([{ exit_code: 1, undo: 'undoable' }]);
  expect(server.prompt).toContain(request);
  await terminal.enter('pwd').sees(/work\/sub$/m);
});

needs('zsh')('the bash file is silent in zsh, in a script and without a line editor', async () => {
  const home = scratchHome();
  await home.drift(['setup', 'bash', '--no-model']);
  const load = "'. ~/.drift/drift.bash; echo $?'";
  expect(
    home.sh(
      `{ zsh -fc ${load}; bash -euc ${load}; bash --norc --noediting -ic ${load}; } 2>&1 | grep -v 'job control\\|process group'`,
    ),
  ).toBe('0\n0\n0\n');
});
