import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { plan } from '../support/fake-server.ts';
import { homeWithModel, needs } from '../support/fixtures.ts';
import { Terminal } from '../support/tmux.ts';

const ASK = ['--print', 'list files'];

/** A home with a stand-in for the coding agent pi, and no other agent. */
async function homeWithAgent(...replies) {
  const { home, server } = await homeWithModel(...replies);
  home.sh(`mkdir ~/agents; printf '#!/bin/sh\\ncat > ~/sent; echo echo strong\\n' > ~/agents/pi; chmod +x ~/agents/pi
    ln -s '${process.execPath}' "$(command -v tmux || echo ${dirname(process.execPath)}/tmux)" ~/agents`);
  home.env.PATH = `${home.path}/agents:/usr/bin:/bin`;
  return { home, server, wasSent: () => existsSync(`${home.path}/sent`) };
}

test('the first run, setup and doctor name what is at hand, and --yes agrees to none of it', async () => {
  const { home, server, wasSent } = await homeWithAgent(plan('ls'));
  server.models.push({ name: 'large:32b', details: { parameter_size: '32B' } }, { name: 'x:70b-cloud' });
  home.env.ANTHROPIC_API_KEY = 'key';
  const all =
    /Ollama has large:32b, ANTHROPIC_API_KEY is set and pi is installed.*add strong ollama --model large:32b/s;
  expect((await home.drift(['--yes', ...ASK])).stderr).toMatch(all);
  expect((await home.drift(ASK)).stderr).toBe('');
  expect((await home.drift(['setup', 'bash', '--yes'])).stderr).toMatch(all);
  const doctor = await home.drift(['doctor']);
  expect([doctor.stdout.replace(/\s+/g, ' '), doctor.stderr]).toEqual([
    expect.stringMatching(all),
    expect.stringContaining('Asking fake:7b'),
  ]);
  expect((await home.drift(['doctor', '--json'], { env: { DRIFT_LOCAL_ONLY: '1' } })).stdout).toContain(
    'at hand: Ollama has large:32b.',
  );
  expect([wasSent(), existsSync(`${home.store}/config.json`)]).toEqual([false, false]);
});

needs('tmux')('under a doubted answer, `a` sets up a second opinion, and sends nothing before a yes', async () => {
  const { home, wasSent } = await homeWithAgent(plan('echo fine'), plan('cat missing.txt'));
  const terminal = await new Terminal(home).enter('drift say it').sees(/echo fine.*explain +esc cancel$/s);
  await terminal.press('Escape').sees(/Cancelled|\$ ?$/);
  await terminal.enter('clear; drift show it').sees(/a ask a stronger model.*cancel$/s);
  await terminal.press('a').sees(/pi is installed.*service\s+behind\s+pi.*piped\s+text.*\[y\/n\]$/s);
  await terminal.press('n').sees(/Nothing was sent.*cancel$/s);
  expect(wasSent()).toBe(false);
  await terminal.press('a').sees(/\[y\/n\]$/);
  await terminal.press('y').sees(/echo strong.*cancel$/s);
  expect(JSON.parse(home.read('../.drift/config.json'))).toEqual({
    profiles: { pi: { provider: 'program', agent: 'pi' } },
    stronger: 'pi',
  });
});

needs('tmux')('setup offers it for every request, in place of a download', async () => {
  const { home, server } = await homeWithAgent();
  await server.close();
  const terminal = await new Terminal(home).enter('drift setup bash').sees(/second\s+opinion.*\[y\/n\]$/s);
  await terminal.press('y').sees(/every request too.*no download.*\[y\/n\]$/s);
  await terminal.press('y').sees(/Open a new terminal/);
  expect((await home.drift(ASK)).stdout).toBe('echo strong\n');
});
