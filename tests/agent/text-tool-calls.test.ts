import { beforeCalls, callAsText, writtenCalls } from '../../src/agent/model/text-tool-calls.ts';
import { chance } from '../support/chance.ts';

const TOOLS = [{ name: 'shell', description: '', parameters: { properties: { command: { type: 'string' } } } }];
const CALL = '{"name": "shell", "arguments": {"command": "echo }"}}';
const commandsIn = (text) => writtenCalls(text, TOOLS).calls.map((call) => JSON.parse(call.arguments).command);

test.each([
  CALL,
  `<tool_call>\n${CALL}\n</tool_call>`,
  `<tool_call>[${CALL}]`,
  `<tools>\n${CALL}\n</tools>`,
  `\`\`\`json\n${CALL}\n\`\`\``,
  `[TOOL_CALLS][${CALL}]`,
  '{"name": "shell", "parameters": {"command": "echo }"}}',
  '{"arguments": {"command": "echo }"}, "name": "shell"}',
  `{"type": "function", "function": {"name": "shell", "arguments": ${JSON.stringify('{"command": "echo }"}')}}}`,
  '<tool_call>\n<function=shell>\n<parameter=command>\necho }\n</parameter>\n</function>\n</tool_call>',
])('%s is a call, and is kept off the screen', (written) => {
  const reply = `Let me see.\n${written}`;
  expect([commandsIn(reply), writtenCalls(reply, TOOLS).text, beforeCalls(reply)]).toEqual([
    ['echo }'],
    'Let me see.',
    'Let me see.\n',
  ]);
});

test.each([
  '{"name": "my-app", "version": "1.0"}',
  '{"name": "other", "arguments": {}}',
  '{"name": "shell", "description": "Runs", "parameters": {"type": "object"}}',
  '<tool_call>{"name": "shell", "arguments": {"command": "cut o',
  `<tool_response>${CALL}</tool_response>`,
])('%s stays text', (text) => expect(writtenCalls(text, TOOLS)).toEqual({ text, calls: [] }));

test('any calls that are written out are read back the same', () => {
  const { pick } = chance(21);
  const word = () =>
    Array.from({ length: 6 }, () => pick(['{', '}', '"', '\\', '\n', '```', '</tool_call>', CALL, 'é', ' '])).join('');
  for (let round = 0; round < 300; round++) {
    const commands = [word(), word()];
    const text = commands
      .map((command) => callAsText({ id: '', name: 'shell', arguments: JSON.stringify({ command }) }))
      .join('\n');
    expect(commandsIn(text)).toEqual(commands);
  }
});
