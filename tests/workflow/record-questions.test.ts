import { openShell } from '../shell/scenarios.ts';
import { asked, results, sh, start } from '../support/chat.ts';
import { calling, plan } from '../support/fake-server.ts';
import { homeWithModel, needs } from '../support/fixtures.ts';

test("a model's call of Drift is the verb itself, with no run around it and no consent of the model's", async () => {
  const { home, server } = await homeWithModel(plan("drift restore --yes 'my invoice.pdf' notes"));
  home.sh("echo paid > 'my invoice.pdf'; touch notes other");
  await home.run("rm 'my invoice.pdf' notes");
  const unasked = await home.drift(['oops, put them back']);
  expect([unasked.code, home.list()]).toEqual([3, ['other']]);
  expect(unasked.stderr).toMatch(/\$ drift restore -- 'my invoice.pdf' notes.*\+ my invoice.pdf/s);
  expect(server.prompt).toMatch(/drift restore PATH.*lately deleted: .*my invoice.pdf/s);
  await home.drift(['--yes', 'oops, put them back']);
  expect(home.read('my invoice.pdf')).toBe('paid\n');

  server.replies = [plan('drift history --file ~/work/notes')];
  expect((await home.drift(['what happened to my notes'])).stdout).toMatch(/drift restore --from.*\n.*rm /);
  server.replies = [plan('drift undo')];
  expect((await home.drift(['--yes', '--dry-run', 'go back a step'])).stdout).toContain('removes 2 files');
  await home.drift(['--yes', 'go back a step']);
  expect([home.list(), (await home.history()).length]).toEqual([['other'], 2]);

  // A longer line is a run, but none that a later undo stops at.
  await home.run('cd . && drift undo --only nothing');
  expect((await home.drift(['undo', '--yes'])).code).toBe(0);
  expect(home.list()).toEqual(['my invoice.pdf', 'notes', 'other']);
});

test('in a chat they are previewed and asked about, even in auto mode', async () => {
  const replies = ['', 'drift restore a.txt', 'drift undo'].flatMap((command) => [
    calling(command ? sh(command) : sh('rm a.txt; echo new > b.txt')),
    'Done.',
  ]);
  const { home, server, agent } = await start('git init -q; echo one > a.txt', replies, { chat_auto: true });
  await agent.say('tidy', 'all');
  expect(asked(await agent.say('I need a.txt', 'all'))).toEqual([['drift restore a.txt']]);
  expect([home.read('a.txt'), results(server).at(-1)]).toEqual(['one\n', '[restored a.txt]']);
  expect(asked(await agent.say('no, away with it', 'all'))).toEqual([['drift undo']]);
  expect([home.list(), (await home.history()).length]).toEqual([['.git', 'b.txt'], 2]);

  server.replies = [calling(sh('touch c')), 'Done.'];
  await agent.say('make c', 'all');
  const requests = server.chats.length;
  await agent.say('revert that');
  expect([home.list(), server.chats.length]).toEqual([['.git', 'b.txt'], requests]);
});

needs('tmux', 'zsh')("from the key, the verb is the shell's next line", async () => {
  const setup = "echo paid > 'my invoice.pdf'";
  const { home, terminal } = await openShell('zsh', 'zsh', ["drift restore -y 'my invoice.pdf'"], { setup });
  await home.run("rm 'my invoice.pdf'");
  await terminal
    .type('oops, put it back')
    .press('C-Space')
    .sees(/> drift restore 'my invoice.pdf'\n.*Restore it\? \S+$/s);
  await terminal.press('y').sees(/Restored.*>$/s);
  expect([home.read('my invoice.pdf'), (await home.history()).length]).toEqual(['paid\n', 2]);
});

test.each([
  ['drift history --agent', true],
  ['drift history --here --since 1h -l 5', false],
  ['drift undo --turn 1f2e3d4c --yes', false],
])('a flag that Drift lacks is a doubt: %s', async (command, isDoubted) => {
  const { home } = await homeWithModel(plan(command));
  const { code, stderr } = await home.drift(['--print', 'go by the records']);
  expect([code, /^Doubt: --\w+ is not in/m.test(stderr)]).toEqual([0, isDoubted]);
});

test('a plain wish to have a deleted file back needs no model, and a small one gets examples for the rest', async () => {
  const { home, server } = await homeWithModel('ls');
  home.env.DRIFT_MODEL = 'tiny:1b';
  home.sh("mkdir docs ~/Downloads; touch invoice.pdf 'docs/my cv.odt'");
  await home.run("rm invoice.pdf 'docs/my cv.odt'");
  const answer = async (request) => (await home.drift(['--print', request])).stdout.trim();
  expect(await answer('oops, put invoice.pdf back')).toBe('drift restore invoice.pdf');
  expect(await answer('I need "docs/my cv.odt" back!')).toBe("drift restore 'docs/my cv.odt'");
  expect(await answer('what did I delete here?')).toBe('drift restore');
  expect(await answer('what did the agent delete in Downloads earlier')).toBe('drift history --file ~/Downloads');
  expect(server.chats).toEqual([]);
  for (const request of ['get invoice.pdf back out of a.tgz', 'put old/invoice.pdf back', 'bring notes.txt back'])
    expect(await answer(request)).toBe('ls');
  expect(server.prompt).not.toContain('drift history');
  await answer('what did you do this morning');
  expect(server.prompt).toContain('drift history --since');
});
