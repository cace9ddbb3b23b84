import { commandsOf } from '../../src/core/plan.ts';
import { fatalFault } from '../../src/planner/faults.ts';
import { commandSoFar, readPlan } from '../../src/planner/reply.ts';
import { plan } from '../support/fake-server.ts';

test.each([
  [`\`\`\`json\n${plan('ls')}\n\`\`\``, 'ls'],
  [`Here you are: ${plan('ls')} Enjoy!`, 'ls'],
  [plan('`ls -l`'), 'ls -l'],
  [plan('```bash\nls -l\n```'), 'ls -l'],
  [plan("grep -n '```' README.md"), "grep -n '```' README.md"],
  [plan('echo `date` `id`'), 'echo `date` `id`'],
  ['{"command": "find . -exec ls {} \\;"}', 'find . -exec ls {} \\;'],
  ['Try this:\n```sh\ndu -sh .\n```\nIt sums up.', 'du -sh .'],
  ['$ ls', 'ls'],
])('%j is read as JSON mode gives it', (reply, command) => {
  expect(commandsOf(readPlan(reply, 'json'))).toEqual([command]);
});

test.each([
  [`echo '{"command": "x"}' | jq .`, `echo '{"command": "x"}' | jq .`],
  ['ls -l\n\nThis lists all the files here.', 'ls -l'],
  ['for f in *; do\n  echo "$f"\ndone', 'for f in *; do\n  echo "$f"\ndone'],
  ['not-installed --flag', 'not-installed --flag'],
])('%j is read as plain text gives it', (reply, command) => {
  expect(commandsOf(readPlan(reply, 'text'))).toEqual([command]);
});

test.each(['Sure, I can do that.', 'this is not a command', '', '{"commands": 3}', '{"commands": ['])(
  '%j is no plan',
  (reply) => {
    expect(() => readPlan(reply, 'text')).toThrow();
  },
);

test('markup, redirects and the words of the request are no placeholders', () => {
  expect(
    ["grep '<div>' a.html", 'sort <in.txt >out.txt', 'ls /path/to/x'].map((command) =>
      fatalFault(command, 'list /path/to/x'),
    ),
  ).toEqual([undefined, undefined, undefined]);
});

test('the command can be read while it streams', () => {
  expect(['{"comm', '{"commands": [{"command": "ls \\"a', '```bash\nls -'].map(commandSoFar)).toEqual([
    '',
    'ls "a',
    'ls -',
  ]);
});
