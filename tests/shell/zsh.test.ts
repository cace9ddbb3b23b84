import { weighed } from '../support/fake-server.ts';
import { needs } from '../support/fixtures.ts';
import { treeState } from '../support/home.ts';
import { besidePlugin, MENU, openShell, scenarios } from './scenarios.ts';

const PLUGINS = ['zsh-autosuggestions', 'zsh-syntax-highlighting'].map((name) => `/usr/share/${name}/${name}.zsh`);

scenarios('zsh', 'zsh');
besidePlugin(
  'zsh',
  'autosuggestions, highlighting and starship',
  `${PLUGINS.map((file) => `source ${file}`).join('\n')}\neval "$(starship init zsh)"`,
  'starship',
  ...PLUGINS,
);

needs('tmux', 'zsh')('the snapshot covers what zsh does with ** and with a comment', async () => {
  const { terminal, ask, recorded, home } = await openShell('zsh', 'zsh', ['rm -f **/*.log'], {
    setup: 'mkdir -p x/y; touch top.log x/y/deep.log b',
  });
  const before = treeState(home.work);
  await (await ask()).press('Enter').sees(/> rm -f \S+$/);
  (await terminal.enter(' # keep b').sees(MENU)).press('y');
  await recorded(1);
  expect([home.list(), home.list('x/y')]).toEqual([['x'], []]);
  await home.drift(['undo', '--yes']);
  expect(treeState(home.work)).toEqual(before);
});

needs('tmux', 'zsh')("a doubt about a call of Drift's own is shown before that call asks", async () => {
  const { terminal, home, server } = await openShell('zsh', 'zsh', [weighed('drift', [' undo', 0.05])], {
    env: { DRIFT_ATTEMPTS: '1', DRIFT_REPLY_FORMAT: 'text' },
  });
  server.models = [{ name: 'tiny', details: { parameter_size: '1B' } }];
  await home.run('touch made');
  await terminal
    .type('tidy the notes')
    .press('C-Space')
    .sees(/\$ drift undo.*Doubt:.*Undo it\? \[y\/n\]$/s);
  expect(home.list()).toEqual(['made']);
});
