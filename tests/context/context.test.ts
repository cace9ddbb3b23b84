import { statSync } from 'node:fs';
import { gatherContext } from '../../src/context/context.ts';
import { plan } from '../support/fake-server.ts';
import { homeWithModel, needs, scratchHome } from '../support/fixtures.ts';

needs('git')('the model hears of the names that are meant, and of no content', async () => {
  const { home, server } = await homeWithModel(plan('ls'));
  home.sh(`git init -q -b trunk; mkdir docs; echo PRIVATE > 'docs/Tax Return 2025.pdf'; echo KEY=PRIVATE > .env
    echo '{"scripts": {"lint": "PRIVATE"}}' > package.json; git add -A; git commit -qm x; git branch fix/login-page; touch new`);
  await home.drift(['--print', 'switch to the login branch, lint, and open the tax return']);
  for (const fact of [
    home.work,
    'trunk',
    '1 untracked',
    'fix/login-page',
    'npm run lint',
    "'docs/Tax Return 2025.pdf'",
    'bash',
  ])
    expect(server.prompt).toContain(fact);
  expect(server.prompt).not.toContain('PRIVATE');
});

needs('git')("gathering runs nothing of the repository's, and leaves its index alone", async () => {
  const home =
    scratchHome(`git init -q; echo a > a; git add a; git commit -qm x; echo '* filter=own' > .gitattributes; touch -t 203001010000 a
    git config core.fsmonitor 'touch ../ran'; git config filter.own.clean 'touch ../ran; cat'; git config filter.own.required true`);
  const index = () => statSync(`${home.work}/.git/index`).ctimeMs;
  const before = index();
  expect((await gatherContext('status', home.work, '')).git.state).toBe('1 untracked');
  expect(home.list('..')).toEqual(['work']);
  expect(index()).toBe(before);
});

test('a huge folder gives a small prompt', async () => {
  const { home, server } = await homeWithModel(plan('ls'));
  home.sh('seq -f report%g.txt 5000 | xargs touch');
  await home.drift(['--print', 'the report']);
  expect(server.prompt.length).toBeLessThan(2500);
});
