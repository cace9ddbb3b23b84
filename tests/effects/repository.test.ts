import { mkdirSync, writeFileSync } from 'node:fs';
import { treesOf } from '../../src/effects/files/repository.ts';
import { Home } from '../support/home.ts';

test('a working tree is found by an absolute or a relative gitdir', () => {
  const { path } = new Home();
  const data = `${path}/main/.git`;
  for (const [name, gitdir] of Object.entries({ a: `${path}/a/.git`, b: '../../../../b/.git' })) {
    mkdirSync(`${data}/worktrees/${name}`, { recursive: true });
    writeFileSync(`${data}/worktrees/${name}/gitdir`, `${gitdir}\n`);
  }
  expect(treesOf(data).sort()).toEqual([`${path}/a`, `${path}/b`, `${path}/main`]);
});
