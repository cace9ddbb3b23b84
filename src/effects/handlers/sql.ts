// The statements that database clients are given.
import { clipped } from '../../core/words.ts';
import type { Given } from '../calls/arguments.ts';
import type { Call } from '../calls/call.ts';
import { concat, isKnown, literal, someName, type Value } from '../shell/value.ts';

const SQL_DATA = /'(?:''|[^'])*'|"[^"]*"|`[^`]*`|--[^\n]*|\/\*(?!!)[\s\S]*?(?:\*\/|$)/g;
/** A function could do anything, so only these count as looking. */
const PLAIN_BEFORE_BRACKET =
  /^(count|sum|avg|min|max|now|coalesce|round|lower|upper|length|date|date_trunc|version|cast|in|from|join|on|and|or|not|where|exists|as|over|select|using|distinct|pg_size_pretty|pg_\w+_size)$/i;

function lossIn(statement: string): string | undefined {
  const [verb] = /^(?:drop\s+\w+|truncate)\b/i.exec(statement) ?? [];
  if (verb)
    return /^drop\s+(index|view|trigger|function)/i.test(verb)
      ? undefined
      : `${verb.toUpperCase()} deletes data for good`;
  if (/^alter\s+table\b/i.test(statement) && /\bdrop\s+(?!constraint|index|default|not)/i.test(statement))
    return 'drops a column with its data';
  if (/\bdelete\s+from\b/i.test(statement))
    return /\bwhere\b/i.test(statement) ? 'deletes rows' : 'deletes every row of a table';
  const everyRow = !/\bwhere\b/i.test(statement) || /\bwhere\s+(1\s*=\s*1|true|1)\s*$/i.test(statement);
  return /^update\b/i.test(statement) && everyRow ? 'overwrites every row of a table' : undefined;
}

function onlyLooks(statement: string): boolean {
  if (/^(\\(d\w*|l|x|conninfo)\+?|\.(tables|schema|indexes|dump))(\s+[\w.*]+)?$/.test(statement)) return true;
  if (
    !/^(select|show|describe|desc|explain|with)\b/i.test(statement) ||
    /\b(into|insert|update|delete|merge|create|analyze)\b|\\/i.test(statement)
  )
    return false;
  return [...statement.matchAll(/\b(\w+)\s*\(/g)].every(([, name = '']) => PLAIN_BEFORE_BRACKET.test(name));
}

/** Returns whether the text only looks. */
function judgeSql(call: Call, sql: Value, realm: 'files' | 'database'): boolean {
  call.runsCode(sql);
  const statements = sql.text
    .replace(SQL_DATA, (data) => (/^[-/]/.test(data) ? ' ' : "''"))
    .split(';')
    .map((statement) => statement.trim())
    .filter(Boolean);
  for (const statement of statements) {
    const loss = lossIn(statement);
    if (loss) call.destroys(realm, `${loss}. Safer: take a dump first`);
  }
  for (const [, command = ''] of sql.text.matchAll(/^\s*(?:\\!|\.shell|\.system|system)\s+(.*)/gm))
    call.script(literal(command));
  return isKnown(sql) && !sql.text.includes("\\'") && statements.every(onlyLooks);
}

const givenOrInput = (call: Call, given: readonly Value[]): readonly Value[] =>
  given.length > 0 || !call.input ? given : [call.input];

export function runsSql(call: Call, given: readonly Value[]): void {
  const texts = givenOrInput(call, given);
  const looks = texts.map((sql) => judgeSql(call, sql, 'database')).every(Boolean) && texts.length > 0;
  if (!looks) call.changes('database', 'may change a database');
}

export function sqlite(call: Call, given: Given): void {
  const file = given.value('DATABASE');
  const texts = givenOrInput(call, given.values('SQL'));
  const looks = texts.map((sql) => judgeSql(call, sql, 'files')).every(Boolean) && texts.length > 0;
  if (looks && given.surelyHas('-readonly')) return void call.files('read', file ?? []);
  // Even a query creates the file if it is missing.
  if (file && file.text !== ':memory:') call.files('edit', [file, concat([file, literal('-'), someName('journal')])]);
  const reachesOut = (sql: Value): boolean =>
    !isKnown(sql) || /^[ \t]*\.|attach|vacuum|writefile|load_ext|\b(copy|export|install)\b/im.test(sql.text);
  if (!looks && (texts.length === 0 || texts.some(reachesOut))) call.opaque('may write other files');
}

const REDIS_LOOKS =
  /^(get|mget|keys|scan|exists|type|p?ttl|info|ping|dbsize|strlen|h(get|getall|keys|vals|len|mget|scan)|l(range|len|index)|s(members|card|ismember|scan)|z(range|card|score|rank)\w*|x(len|range)|monitor|time|config get|client list|memory usage|slowlog get)( |$)/i;

export function redis(call: Call, given: Given): void {
  const words = given.values('STATEMENT');
  const command = words.map(({ text }) => text).join(' ') || call.input?.text.trim() || '';
  const deletesMany = /^(del|unlink) /i.test(command) && words.some((key) => !isKnown(key));
  if (/^(flushall|flushdb|shutdown nosave|cluster reset)\b/im.test(command) || deletesMany)
    call.destroys('database', `${clipped(command.split(' ', 1).join(''), 20)} deletes keys for good`);
  else if (!REDIS_LOOKS.test(command) || command.includes('\n')) call.changes('database', 'may change a database');
}

export function mongo(call: Call, given: Given): void {
  const loses = /\.(dropDatabase|drop|deleteMany|remove)\s*\(|\.updateMany\s*\(\s*\{\s*\}/;
  if (givenOrInput(call, given.values('CODE')).some(({ text }) => loses.test(text)))
    call.destroys('database', 'deletes or overwrites documents for good. Safer: take a dump first');
}
