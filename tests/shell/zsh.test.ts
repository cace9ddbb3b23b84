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
