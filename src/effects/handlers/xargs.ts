// Programs that build commands from a list.

import type { Given } from '../calls/arguments.ts';
import type { Call } from '../calls/call.ts';
import { itemsOf, RECORD_END } from '../shell/streams.ts';
import { isExact, joinValues, literal, substitute, taintOf, unknown } from '../shell/value.ts';

export function xargs(call: Call, given: Given): void {
  const command = given.values('COMMAND');
  const token = given.value('TOKEN')?.text || '{}';
  const replaces = given.has('-I', '-J', '-i') && command.some(({ text }) => text.includes(token));
  const delimiter = given.value('DELIMITER')?.text;
  const separator = given.has('-0') ? new RegExp(RECORD_END) : replaces || delimiter ? /\n/ : /\s+/;
  const unreadable = given.has('-a') || (delimiter !== undefined && !/^(\\n|\n)$/.test(delimiter));
  // xargs has quoting rules of its own.
  const items = (
    unreadable ? [unknown('the files whose names are piped in')] : itemsOf(call.stdin, separator, call.collector)
  ).map((item) =>
    isExact(item) && !given.has('-0', '-d') && /["'\\]/.test(item.text) ? { ...item, open: true } : item,
  );
  const template = command.length > 0 ? command : [literal('echo')];
  const most = Math.floor(Number(given.value('COUNT')?.text));
  const batch = given.has('-L', '-l') ? 1 : most > 0 ? most : items.length || 1;
  call.settle(template);
  for (let start = 0; start < Math.max(items.length, 1); start += replaces ? 1 : batch) {
    const item = items[start];
    const taken = items
      .slice(start, start + batch)
      .map((each) => (most === 1 ? { ...each, single: true } : { ...each, splits: each.open }));
    if (replaces && item)
      call.run(
        template.map((arg) => substitute(arg, token, item)),
        { stdin: {} },
      );
    else if (!replaces) call.run([...template, ...taken], { stdin: {} });
  }
  call.output = taintOf([call.output]);
}

export function parallel(call: Call, given: Given): void {
  const operands = given.values('COMMAND');
  const split = operands.findIndex(({ text }) => text.startsWith(':::'));
  const template = split < 0 ? operands : operands.slice(0, split);
  const items =
    split < 0
      ? itemsOf(call.stdin, /\n/, call.collector)
      : operands.slice(split).filter(({ text }) => !text.startsWith(':::'));
  for (const item of items) {
    const filled = template.some(({ text }) => text.includes('{}'))
      ? template.map((arg) => substitute(arg, '{}', item))
      : [...template, item];
    if (filled[0]?.text.includes(' ')) call.script(joinValues(filled, ' '));
    else call.run(filled);
  }
}
