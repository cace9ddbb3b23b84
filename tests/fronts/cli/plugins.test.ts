import { VERBS } from '../../../src/fronts/cli/verb-table.ts';
import { plan } from '../../support/fake-server.ts';
import { homeWithModel } from '../../support/fixtures.ts';

test('a plugin runs only as the first argument, and only from an absolute PATH folder outside the project', async () => {
  const { home } = await homeWithModel(plan('echo asked'));
  home.sh(`git init -q; mkdir bin ../bin; ln -s work/bin ../linked
    for path in ../bin/drift-{hello,undo} bin/drift-local; do printf '#!/bin/sh\\nprintf "<%%s>" "$@"; exit 7' > $path; chmod +x $path; done`);
  home.env.PATH = `bin:${home.work}/bin:${home.path}/linked:${home.path}/bin:${home.env.PATH}`;
  for (const cwd of [home.work, home.path])
    expect(await home.drift(['hello', 'a b', '--help'], { cwd })).toMatchObject({ code: 7, stdout: '<a b><--help>' });
  for (const args of [['suggest', 'hello'], ['-v', 'hello'], ['local'], ['undo', 'my', 'commit']])
    expect(await home.drift(args)).toMatchObject({ code: 3, stderr: expect.stringContaining('echo asked') });
  const { stdout } = await home.drift(['--help']);
  expect([stdout.includes('drift-hello'), /drift-(local|undo)/.test(stdout)]).toEqual([true, false]);
});

test('--help begins with the key and the everyday verbs, and lists every verb', async () => {
  const { home } = await homeWithModel('x');
  const { stdout } = await home.drift(['--help']);
  expect(stdout).toMatch(/^[^\n]*Ctrl\+Space.*Every day:\n +undo.*\n +history.*\n +explain.*\n +fix.*\n +chat/s);
  expect(VERBS.filter(({ name, hidden }) => !hidden && !stdout.includes(`\n  ${name} `))).toEqual([]);
});
