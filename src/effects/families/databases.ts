// Database clients, and the statements that they are given.
import { clipped } from '../../core/words.ts';
import type { Call, Family, Rule } from '../call.ts';
import { concat, isKnown, literal, someName, type Value } from '../value.ts';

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
    if (loss) call.destroys(realm, loss, 'take a dump first');
  }
  for (const [, command = ''] of sql.text.matchAll(/^\s*(?:\\!|\.shell|\.system|system)\s+(.*)/gm))
    call.script(literal(command));
  return isKnown(sql) && !sql.text.includes("\\'") && statements.every(onlyLooks);
}

function sqlClient(inline: string, valued: string): Rule {
  return (call) => {
    const options = call.options(`${inline} ${valued}`);
    const given = options.values(inline).filter((sql) => sql !== undefined);
    const texts = given.length > 0 || !call.input ? given : [call.input];
    call.usesNetwork();
    const looks =
      texts.map((sql) => judgeSql(call, sql, 'database')).every(Boolean) &&
      (texts.length > 0 || options.hasExactly('l list'));
    if (options.has('f file o output L log-file tee pager init-command')) call.opaque('runs or writes a file');
    if (!looks) call.changes('database', 'may change a database');
  };
}

function sqlite(call: Call): void {
  const [file, ...given] = call.args.filter(({ text }) => !text.startsWith('-'));
  const texts = given.length > 0 || !call.input ? given : [call.input];
  const looks = texts.map((sql) => judgeSql(call, sql, 'files')).every(Boolean) && texts.length > 0;
  if (looks && call.mentions('-readonly --readonly')) return;
  // Even a query creates the file if it is missing.
  if (file && file.text !== ':memory:') call.files('edit', [file, concat([file, literal('-'), someName('journal')])]);
  if (
    !looks &&
    (texts.length === 0 ||
      texts.some((sql) => !isKnown(sql) || /^\s*\.|attach|vacuum|writefile|load_ext/im.test(sql.text)))
  )
    call.opaque('may write other files');
}

const REDIS_LOOKS =
  /^(get|mget|keys|scan|exists|type|p?ttl|info|ping|dbsize|strlen|h(get|getall|keys|vals|len|mget|scan)|l(range|len|index)|s(members|card|ismember|scan)|z(range|card|score|rank)\w*|x(len|range)|monitor|time|config get|client list|memory usage|slowlog get)( |$)/i;

function redis(call: Call): void {
  const options = call.leadingOptions('h p a n u s r i user pass pattern');
  const command = options.words.join(' ') || call.input?.text.trim() || '';
  call.usesNetwork();
  const deletesMany = /^(del|unlink) /i.test(command) && options.operands.some((key) => !isKnown(key));
  if (/^(flushall|flushdb|shutdown nosave|cluster reset)\b/im.test(command) || deletesMany)
    call.destroys('database', `${clipped(command.split(' ', 1).join(''), 20)} deletes keys for good`);
  else if (
    !options.hasOnly('h p a n u s user pass pattern scan bigkeys raw tls') ||
    !(options.has('scan bigkeys') || (REDIS_LOOKS.test(command) && !command.includes('\n')))
  ) {
    call.changes('database', 'may change a database');
  }
}

export const DATABASES: Family = {
  'psql pgcli': sqlClient('c command', 'h p U d f o L v host port username dbname file'),
  'mysql mariadb mycli cqlsh cockroach': sqlClient('e execute', 'h P u D S p? host port user database'),
  'clickhouse-client sqlcmd snowsql': sqlClient('q Q query', 'h S U P d host'),
  'sqlite3 sqlite duckdb': sqlite,
  'redis-cli valkey-cli': redis,
  'mongo mongosh': (call) => {
    const code = call.options('eval').value('eval') ?? call.input;
    call.usesNetwork();
    call.changes('database', 'may change a database');
    if (/\.(dropDatabase|drop|deleteMany|remove)\s*\(|\.updateMany\s*\(\s*\{\s*\}/.test(code?.text ?? ''))
      call.destroys('database', 'deletes or overwrites documents for good', 'take a dump first');
  },
  'dropdb dropuser pg_dropcluster pg_resetwal': (call) =>
    call.destroys('database', 'deletes a database or a role for good', 'take a dump first'),
  'pg_restore mongorestore mongoimport mysqladmin createdb createuser': (call) => {
    call.usesNetwork();
    if (call.mentions('--clean --drop drop') || (call.program === 'pg_restore' && call.options('d U h').has('c')))
      call.destroys('database', 'drops what is in the database');
    else call.changes('database', 'may change a database');
  },
  'pg_dump pg_dumpall mysqldump': (call) => {
    call.usesNetwork();
    call.files('write', call.options('f file r result-file h U u p? d').values('f file r result-file'));
    if (call.program === 'mysqldump' && call.options().has('T tab flush-logs delete-master-logs'))
      call.opaque('may write files or rotate logs');
  },
  pg_isready: (call) => call.usesNetwork(),
};
