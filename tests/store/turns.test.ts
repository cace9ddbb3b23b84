import { readFileSync } from 'node:fs';
import { sinceFrom } from '../../src/fronts/cli/since.ts';
import { clockOffBy, plainHome } from './support.ts';

test("an agent's turn is one row, named by its prompt without its secrets", async () => {
  const home = plainHome();
  const secret = `ghp_${'a1B2'.repeat(9)}`;
  const send = (event) =>
    home.drift(['hook', 'claude'], { input: JSON.stringify({ session_id: 's', cwd: home.work, ...event }) });
  await home.run('echo old > b.txt', { env: clockOffBy(home, -3) });
  await send({ hook_event_name: 'UserPromptSubmit', prompt: `bump the\nversion with ${secret}` });
  for (const command of ['echo two > a.new', 'mv a.new a.txt']) {
    const call = { tool_name: 'Bash', tool_use_id: command, tool_input: { command } };
    await send({ hook_event_name: 'PreToolUse', ...call });
    home.sh(command);
    await send({ hook_event_name: 'PostToolUse', ...call });
  }
  await home.drift(['run', '--', 'rm b.txt']);
  const shown = async (...words) => (await home.drift(words)).stdout;

  const list = await shown('history');
  expect(list).toMatch(/"bump the version with \[redacted\]"\s+2 calls by Claude Code.*echo old.*not run +rm b.txt/s);
  expect(readFileSync(`${home.store}/history.jsonl`, 'utf8')).not.toContain(secret);
  expect(await shown('history', /^[0-9a-f]{8}/m.exec(list)[0])).toMatch(/mv a.new a.txt.*echo two > a.new/s);
  const found = async (...flags) => JSON.parse(await shown('history', '--json', ...flags)).length;
  expect([await found('--search', 'version bump'), await found('--since', '2d')]).toEqual([2, 3]);
  const diff = await shown('diff', '--since', '1h');
  expect(diff).toMatch(/changes 1 file\n.*-one\n\+two\n/s);
  expect(diff).not.toMatch(/a\.new|b\.txt/);
});

test('--since takes spans, days and dates, and nothing else', () => {
  expect(Date.now() - sinceFrom('2 hours ago')).toBeCloseTo(7_200_000, -4);
  expect(sinceFrom('2026-12-24')).toBe(new Date(2026, 11, 24).getTime());
  expect(new Date(sinceFrom('yesterday')).getHours()).toBe(0);
  for (const text of ['', 'soon', '2026-02-31', '-1h']) expect(() => sinceFrom(text)).toThrow('--since cannot take');
});
