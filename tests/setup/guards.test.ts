import { existsSync, lstatSync, mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import fc from 'fast-check';
import { parse } from 'jsonc-parser';
import { commandLine } from '../../src/effects/shell/quote.ts';
import { isHookCommand } from '../../src/setup/agents/command.ts';
import { scratchHome as anyHome } from '../support/fixtures.ts';

/** The real clients stay off the PATH, because some take seconds to tell their version. */
function scratchHome(setup = '') {
  const home = anyHome(`mkdir ~/bin; ln -s '${process.execPath}' ~/bin/node; ${setup}`);
  home.env.PATH = `${home.path}/bin:/usr/bin:/bin`;
  return home;
}

const FILES = {
  claude: '.claude/settings.json',
  codex: '.codex/hooks.json',
  cursor: '.cursor/hooks.json',
  gemini: '.gemini/settings.json',
  opencode: '.config/opencode/plugins/drift.js',
  pi: '.pi/agent/extensions/drift.ts',
};
const OWN = { model: 'é', hooks: { PreToolUse: [{ matcher: 'Bash', hooks: [{ type: 'command', command: 'mine' }] }] } };

function homeWith(text) {
  const home = scratchHome();
  const file = `${home.path}/${FILES.claude}`;
  mkdirSync(dirname(file));
  writeFileSync(file, text);
  return { home, file, read: () => readFileSync(file, 'utf8') };
}

test('each guard is turned on, listed, and taken out again by off and by uninstall', async () => {
  const home = scratchHome();
  const present = () => Object.keys(FILES).filter((agent) => existsSync(`${home.path}/${FILES[agent]}`));
  expect((await home.drift(['guard'])).stdout).toContain('No guard is on');
  for (const target of ['shell', ...Object.keys(FILES)])
    expect((await home.drift(['guard', 'on', target])).code).toBe(0);
  expect(Object.values(JSON.parse((await home.drift(['guard', '--json'])).stdout))).toEqual(Array(7).fill(true));
  for (const target of ['cursor', 'pi', 'shell']) await home.drift(['guard', 'off', target]);
  expect(present()).toEqual(['claude', 'codex', 'gemini', 'opencode']);
  expect((await home.drift(['guard'])).stdout.match(/^\w+/gm)).toEqual(present());
  await home.drift(['uninstall', '--yes']);
  expect(present()).toEqual([]);
  expect((await home.drift(['guard', 'on', 'vim'])).code).toBe(2);
});

test.each([
  ['plain', `${JSON.stringify(OWN, null, 2)}\n`],
  ['tabs, a BOM and CRLF', `\ufeff${JSON.stringify(OWN, null, '\t')}\n`.replaceAll('\n', '\r\n')],
  ['comments and no hooks', '{\n    // mine\n    "model": "é"\n}'],
])("a client's settings come back byte for byte: %s", async (_name, text) => {
  const { home, read } = homeWith(text);
  for (const _ of [1, 2]) await home.drift(['guard', 'on', 'claude']);
  const { model, hooks } = parse(read().replace('\ufeff', ''));
  expect([model, hooks.Stop.length, hooks.PreToolUse.length]).toEqual(['é', 1, text.includes('hooks') ? 2 : 1]);
  await home.drift(['guard', 'off', 'claude']);
  expect(read()).toBe(text);
});

const group = (command, matcher = undefined) => ({ matcher, hooks: [{ type: 'command', command, timeout: 300 }] });

test("only hooks that are exactly Drift's are removed", async () => {
  const theirs = [
    'schema-drift hook report',
    'schema-drift hook claude',
    '/opt/other/drift hook report',
    'drift hook claude && notify-send saved',
    'tee -a log | drift hook claude',
    'echo drift hook claude',
    'drift hook claude --mine',
    'env TEAM=a drift hook claude',
  ];
  const ours = [
    "/home/sam/.drift/bin/drift hook claude 2>/dev/null || echo '{}'",
    "env NODE_OPTIONS= /usr/bin/node '/opt/my tools/dist/drift.cjs' hook claude 2>/dev/null || echo '{}'",
  ];
  const mixed = (commands) => ({ hooks: commands.map((command) => ({ type: 'command', command })) });
  const { home, read } = homeWith(
    JSON.stringify({ hooks: { Stop: [group(ours[0]), mixed([ours[1], ...theirs])], SessionEnd: [mixed(ours)] } }),
  );
  await home.drift(['guard', 'off', 'claude']);
  expect(JSON.parse(read())).toEqual({ hooks: { Stop: [mixed(theirs)] } });
});

test('a hook is known again, whatever the paths that it was installed with', () => {
  const path = fc.string({ unit: fc.constantFrom(...` '"$\\;&|é=a/\n`) }).map((name) => `/${name}`);
  const holds = fc.property(path, path, fc.boolean(), (home, node, isInstalled) => {
    const program = isInstalled ? [`${home}/bin/drift`] : ['NODE_OPTIONS=', node, `${home}/drift.cjs`];
    const command = commandLine(['env', `DRIFT_HOME=${home}`, ...program, 'hook', 'codex']);
    return isHookCommand(command, 'codex') && !isHookCommand(`${command}; true`, 'codex');
  });
  fc.assert(holds, { seed: 1 });
});

test.each([
  ['setup', 'bash', '--no-model'],
  ['guard', 'on', 'claude'],
])("`drift %s` gives an earlier release's hooks the tools that they lack", async (...words) => {
  const { home, file, read } = homeWith('{}');
  await home.drift(['setup', 'bash', '--no-model']);
  const command = `${home.store}/bin/drift hook claude 2>/dev/null || echo '{}'`;
  const hooks = Object.fromEntries([
    ...['PreToolUse', 'PostToolUse', 'PostToolUseFailure'].map((event) => [
      event,
      [group(command, 'Bash|Write|Edit|MultiEdit|NotebookEdit')],
    ]),
    ...['UserPromptSubmit', 'Stop', 'SessionEnd'].map((event) => [event, [group(command)]]),
  ]);
  writeFileSync(file, JSON.stringify({ hooks }));
  expect((await home.drift(['guard'])).stdout).toContain('out of date');
  await home.drift(words);
  expect(JSON.parse(read()).hooks.PreToolUse).toEqual([group(command, expect.stringContaining('|Monitor|'))]);
  expect((await home.drift(['guard'])).stdout).toMatch(/^claude +on\n$/);
});

test('guard on and doctor name a version that Drift cannot guard, a sandbox and Antigravity', async () => {
  const home = scratchHome(`mkdir ~/.gemini; echo '{"tools": {"sandbox": "docker"}}' > ~/.gemini/settings.json
    client() { printf '#!/bin/sh\\necho %s' "$2" > ~/bin/$1; chmod +x ~/bin/$1; }
    client codex 'codex-cli 0.98.0'; client opencode 'opencode v3.0.1'; client gemini 0.72.0; client agy 1.2.3`);
  const limits = {
    codex: /cannot guard Codex 0\.98\.0.*Update it/s,
    opencode: /OpenCode 3\.0\.1 is newer/,
    gemini: /sandbox keeps Drift from saving.*Antigravity/s,
  };
  for (const [agent, limit] of Object.entries(limits))
    expect((await home.drift(['guard', 'on', agent])).stdout).toMatch(limit);
  const { checks } = JSON.parse((await home.drift(['doctor', '--json'])).stdout);
  for (const [agent, limit] of Object.entries(limits)) {
    const { status, detail, mend } = checks.find(({ name }) => name === `guard ${agent}`);
    expect([status, `${detail} ${mend}`]).toEqual(['warn', expect.stringMatching(limit)]);
  }
});

test('a linked settings file stays a link, with its mode', async () => {
  const { home, file } = homeWith('{}');
  home.sh(`mv ${file} real; chmod 640 real; ln -s $PWD/real ${file}`);
  for (const action of ['on', 'off']) await home.drift(['guard', action, 'claude']);
  expect([lstatSync(file).isSymbolicLink(), statSync(file).mode & 0o777]).toEqual([true, 0o640]);
});

test.each(['{"a": ', '[]', '{"hooks": 1}', '{"hooks": {"Stop": {}}}'])(
  'the broken settings %s are named and left alone',
  async (text) => {
    const { home, file, read } = homeWith(text);
    expect(await home.drift(['guard', 'on', 'claude'])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(file),
    });
    expect(read()).toBe(text);
  },
);

test('the hook works in a cleaned environment, and lets the agent go on once Drift is gone', async () => {
  const home = scratchHome('touch a');
  const env = { DRIFT_HOME: `${home.path}/it's here` };
  for (const words of [
    ['setup', 'bash', '--no-model'],
    ['guard', 'on', 'gemini'],
  ])
    await home.drift(words, { env });
  const [{ command }] = JSON.parse(home.read(`../${FILES.gemini}`)).hooks.BeforeTool[0].hooks;
  const guardCheck = async () =>
    JSON.parse((await home.drift(['doctor', '--json'], { env })).stdout).checks.find(
      ({ name }) => name === 'guard gemini',
    );
  expect(await guardCheck()).toMatchObject({ status: 'warn', detail: expect.stringContaining('has not called it') });
  const event = {
    hook_event_name: 'BeforeTool',
    tool_name: 'run_shell_command',
    tool_input: { command: 'rm a' },
    cwd: home.work,
  };
  const fire = () => home.sh(`echo '${JSON.stringify(event)}' > ~/event; { ${command}; } < ~/event`);
  expect([fire(), home.list("../it's here/snapshots").length, (await guardCheck()).status]).toEqual(['{}\n', 1, 'ok']);
  home.sh('rm -r ~/it*/app');
  expect([fire(), (await guardCheck()).status]).toEqual(['{}\n', 'warn']);
});

test('the installed shell files and init obey the setting, and take in your own entries', async () => {
  const home = scratchHome(
    "mkdir -p ~/.drift/programs; printf 'program tidycsv\\n usage FILE\\n does: nothing\\n -i: edits FILE' > ~/.drift/programs/own",
  );
  expect((await home.drift(['setup', 'zsh', '--no-model'])).stdout).toContain('`drift guard on`');
  const guarded = async () =>
    [home.read('../.drift/drift.zsh'), (await home.drift(['init', 'fish'])).stdout].map((text) =>
      text.includes('tidycsv'),
    );
  expect(await guarded()).toEqual([false, false]);
  await home.drift(['guard', 'on']);
  expect(await guarded()).toEqual([true, true]);
  await home.drift(['config', 'set', 'guard', 'false']);
  expect(await guarded()).toEqual([false, false]);
});
