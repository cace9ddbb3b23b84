// Programs that talk to other machines.
import { basename } from 'node:path';
import type { Call, Family } from '../call.ts';
import { after, concat, isExact, isKnown, joinValues, literal, someName, unknown, type Value } from '../value.ts';
import { placedIn, warnOfSlips } from './files.ts';
import { tool } from './verbs.ts';

const defined = (values: (Value | undefined)[]): Value[] => values.filter((value) => value !== undefined);
const nameFrom = (url: Value): Value =>
  isExact(url) && !/[{[]/.test(url.text)
    ? literal(basename(url.text.replace(/[?#].*/, '')))
    : someName('a file named by the address');

function request(
  call: Call,
  { method, urls, data, files }: { method: string; urls: Value[]; data: Value[]; files: Value[] },
): void {
  if (data.length + files.length > 0 || urls.some((url) => !isKnown(url))) call.sends(files, [...data, ...urls]);
  if (method === 'DELETE') call.destroys('network', 'asks a server to delete something');
  else if (data.length + files.length > 0 || !/^(GET|HEAD|OPTIONS)$/.test(method))
    call.changes('network', 'sends data to a server');
  else if (urls.some((url) => !isKnown(url) || /^(?!https?:|file:)\w+:\/\//.test(url.text)))
    call.changes('network', 'may send data in the address');
  call.fetches();
}

function curl(call: Call): void {
  const DATA = 'd data data-raw data-binary data-urlencode data-ascii json F form form-string';
  const SAVES = 'o output c cookie-jar D dump-header trace trace-ascii stderr etag-save libcurl hsts alt-svc';
  const options =
    call.options(`${DATA} ${SAVES} T upload-file X request H header u user A user-agent b cookie e referer w write-out m max-time
    x proxy K config r range C Q quote url output-dir connect-timeout retry resolve cacert cert key E limit-rate`);
  const data = defined(options.values(DATA));
  const attached = data.flatMap((value) => {
    const [prefix] = /^([\w-]*=?)[@<](?!-$)/.exec(value.text) ?? [];
    return prefix ? [after(value, prefix.length)] : [];
  });
  const urls = [...options.operands, ...defined(options.values('url'))];
  const method = options.value('X request')?.text.toUpperCase() ?? 'GET';
  request(call, { method, urls, data, files: [...attached, ...defined(options.values('T upload-file'))] });
  if (options.has('K config Q quote') || options.value('w write-out')?.text.includes('%output'))
    call.opaque('is given more to do than its flags show');
  if (options.values('H header A b').some((value) => value && !isKnown(value)))
    call.changes('network', 'sends computed text to a server');
  const saving = call.within(options.flags.find(({ name }) => name === 'output-dir')?.value);
  const saves = options.flags.filter(
    ({ name }) => SAVES.split(' ').includes(name) || (name.length > 2 && 'output'.startsWith(name)),
  );
  saving.files(
    'write',
    saves.map(({ value }) => value).filter((value) => value?.text !== '-'),
  );
  if (options.has('O remote-name-all'))
    saving.files(
      'write',
      options.has('J remote-header-name') ? someName('a file named by the server') : urls.map(nameFrom),
    );
}

function wget(call: Call): void {
  const options = call.options(
    'O output-document o output-file a append-output P directory-prefix post-data post-file body-data body-file method header U t T i e l A R',
  );
  const method = options.value('method')?.text.toUpperCase() ?? 'GET';
  request(call, {
    method,
    urls: options.operands,
    data: defined(options.values('post-data body-data')),
    files: defined(options.values('post-file body-file')),
  });
  call.files(
    'write',
    options.values('o output-file a append-output save-cookies').filter((value) => value?.text !== '-'),
  );
  if (options.has('e execute config use-askpass b background warc-file'))
    call.opaque('is given more to do than its flags show');
  const document = options.value('O output-document');
  const folder = options.value('P directory-prefix') ?? literal('.');
  if (document) call.files('write', document.text === '-' ? [] : document);
  else if (options.has('r recursive m mirror p i x content-disposition')) call.writesInside(folder);
  else if (!options.hasExactly('spider')) {
    for (const url of options.operands)
      call.files(
        'write',
        [placedIn(folder, nameFrom(url)), placedIn(folder, someName('a numbered copy'))].slice(
          0,
          call.ledger.world.replay ? 2 : 1,
        ),
      );
  }
}

const isRemote = (value: Value): boolean => /^[^/]+:/.test(value.text);

/** A path on another machine, with the call that acts on it there. */
function remoteEffect(call: Call, action: string, place: Value): void {
  const [host = '', path = ''] = place.text.split(/:(.*)/s);
  call.run([literal(action), literal('-r'), literal(path || '.')], {
    shell: call.remote(host, call.ledger.world.home),
  });
}

function rsync(call: Call): void {
  const options = call.options(
    'e rsh exclude include f filter exclude-from include-from files-from port P? i? bwlimit link-dest backup-dir log-file chmod chown T',
  );
  const sources = options.operands.slice(0, -1);
  const destination = options.operands.at(-1);
  if (options.operands.some(isRemote)) call.usesNetwork();
  if (
    options.has('rsync-path write-batch only-write-batch daemon') ||
    !/^(ssh\b[\w\s./~-]*)?$/.test(options.value('e rsh')?.text ?? '')
  )
    call.opaque('runs another program');
  call.files(
    'edit',
    options.flags.filter(({ name }) => name === 'log-file').map(({ value }) => value),
  );
  if (!destination || sources.length === 0 || options.hasExactly('n dry-run list-only')) return;
  const local = sources.filter((source) => !isRemote(source));
  const deletes = options.flags.some(({ name }) => /^del(ete|$)/.test(name));
  if (isRemote(destination)) {
    call.sends(local);
    call.changes('network', `copies files to ${destination.shown}`);
    if (deletes && destination.text.endsWith(':/') && sources.some(({ text }) => text.endsWith('/')))
      remoteEffect(call, 'rm', destination);
  } else {
    call.files('read', local, { tree: true });
    for (const source of sources) {
      const intoItself =
        /\/\.?$|^\.$/.test(source.text) || options.has('R relative files-from') || !call.isFolder(destination);
      const target = intoItself ? destination : placedIn(destination, source);
      call.files('write', target, { tree: true, partial: call.isFolder(target) || intoItself });
      if (deletes)
        call.files('delete', target, {
          tree: true,
          partial: !/^(\/|~\/?|\$HOME\/?)$/.test(target.shown) && !/empty|blank/.test(source.text),
        });
    }
    if (options.hasExactly('b backup')) call.files('write', concat([destination, someName('~')]));
    if (options.has('K keep-dirlinks') || options.hasExactly('backup-dir'))
      call.opaque('may write outside the destination');
  }
  if (deletes) {
    warnOfSlips(
      call,
      [...sources, destination].filter((path) => path.ifEmpty !== undefined),
    );
    call.destroys(
      isRemote(destination) ? 'network' : 'files',
      `--delete removes whatever is in ${destination.shown} and not in the source`,
      'add --dry-run first',
    );
  }
  if (options.has('remove-source-files')) call.files('delete', local, { tree: true, partial: true });
}

function ssh(call: Call): void {
  const valued = 'b c D E e F I i J L l m O o p Q R S W w B';
  const [host, ...rest] = call.leadingOptions(valued).operands;
  if (!host) return;
  const command = call.leadingOptions(valued, rest).operands;
  call.sends([], command);
  call.changes('network', `runs commands on ${host.shown}`);
  if (call.words.some((word) => /(Proxy|Local|KnownHosts)Command/i.test(word))) call.opaque('runs a local command too');
  const code = command.length > 0 ? joinValues(command, ' ') : call.input;
  if (code)
    call.script(code, {
      shell: call.remote(host.shown, call.ledger.world.home),
      stdin: command.length > 0 ? call.stdin : {},
    });
  else call.runsCode(call.stdin);
}

export const NETWORK: Family = {
  curl,
  wget,
  rsync,
  'ssh mosh': ssh,
  'http https xh': (call) => {
    const { operands, words } = call.options('a auth o output');
    const method = /^[A-Z]+$/i.test(words[0] ?? '') && words.length > 1 ? (words[0] ?? '').toUpperCase() : 'POST';
    request(call, { method, urls: [], data: operands, files: [] });
    call.opaque('may save what it fetches');
  },
  'scp sftp': (call) => {
    const { operands } = call.options('P i o F c l J S b');
    const destination = operands.at(-1);
    const sources = operands.slice(0, -1);
    call.changes('network', 'copies files between machines');
    if (!destination || isRemote(destination)) return call.sends(sources.filter((source) => !isRemote(source)));
    call.fetches();
    for (const source of sources) {
      const name =
        isExact(source) && !source.text.includes('*')
          ? literal(source.text.replace(/^[^/]*:/, ''))
          : unknown(source.shown);
      call.files('write', call.isFolder(destination) ? placedIn(destination, name) : destination, { tree: true });
    }
  },
  'nc ncat netcat socat telnet ftp mail mailx sendmail mutt': (call) => {
    const options = call.options('w p s e c a A');
    call.sends(defined(options.values('a A')), call.args);
    call.fetches();
    if (options.hasExactly('z') && !options.has('e c l o')) return;
    call.changes('network', 'exchanges data with another machine');
    if (
      (/^n/.test(call.program) && options.has('e c exec sh-exec')) ||
      call.words.some((word) => /^(exec|system):/i.test(word))
    ) {
      call.hazard('remote-shell', 'network', `${call.program} lets another machine run commands here.`);
    }
  },
  'ping ping6 dig nslookup host whois traceroute tracepath mtr': (call) => {
    call.usesNetwork();
    if (call.args.some((arg) => arg.secret)) call.sends([], call.args);
  },
  rclone: tool({
    realm: 'cloud',
    looks: /^(ls[dfl]|lsjson|listremotes|size|about|check|tree|md5sum)$/,
    destroys: /^(sync|bisync|move|deletefile|cleanup|dedupe|rmdirs)$/,
    dryRun: 'dry-run n',
    local: true,
    special: ({ call, phrase, operands }) =>
      /^(copy|sync|move)/.test(phrase) && call.sends(operands.slice(0, 1).filter((source) => !isRemote(source))),
  }),
  'restic borg kopia duplicity': tool({
    realm: 'cloud',
    valued: 'r repo',
    nouns: 'snapshot',
    looks: /^(snapshots|stats|diff|find)$/,
    dryRun: 'dry-run n',
    local: true,
  }),
};
