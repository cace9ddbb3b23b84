#!/usr/bin/env node
// Writes the file trees that validation.jsonl runs in. All content is invented. Write no training example from it.
// Usage: node validation-fixtures.mjs OUTDIR    (needs git, GNU tar, gzip and zip)
import {
  aged,
  blob,
  DAY,
  FOLDER,
  HOUR,
  history,
  inScratch,
  json,
  lines,
  link,
  packed,
  script,
  series,
  snapshot,
  TGZ,
  under,
  writeFixtures,
  ZIP,
} from './tree.mjs';

function repository({ dir, sh, write }) {
  const { git, commit } = history({ sh, write });
  git('git init -q --template= -b trunk');
  commit('Start the locker service', {
    '.gitignore': lines('dist/', '*.log', '.env'),
    'README.md': lines('# parcelbox', 'Parcel lockers for small shops.'),
    'package.json': json({
      name: 'parcelbox',
      version: '1.4.2',
      dependencies: { fastify: '4.26.1', pino: '8.19.0' },
      devDependencies: { vitest: '1.3.1', typescript: '5.4.2' },
    }),
    'src/server.ts': lines(
      "import fastify from 'fastify';",
      "import { openDoor } from './lockers/door';",
      "console.log('booting');",
      'fastify().post("/open", openDoor);',
    ),
    'src/lockers/door.ts': lines('export function openDoor() {', '  // FIXME jammed hinge', '  return true;', '}'),
    'src/legacy/fax.js': lines('exports.sendFax = () => 0;'),
  });
  git('git tag v1.3.0');
  commit(
    'Add pickup codes',
    {
      'src/lockers/pin.ts': lines(
        "import pino from 'pino';",
        'export const PIN_LENGTH = 6;',
        'export const makePin = () => pino().level;',
      ),
      'src/lockers/pin.spec.ts': lines("import { makePin } from './pin';", 'console.log(makePin());'),
      'locales/en.json': json({ welcome: 'Welcome', collect: 'Collect', expired: 'Expired' }),
      'locales/pt_BR.json': json({ welcome: 'Bem-vindo', collect: 'Retirar' }),
    },
    'Ilse Brandt',
  );
  commit(
    'Charge for late pickup',
    {
      'src/billing/fees.ts': series(14, (i) =>
        i ? `export const tier${i} = ${i * 25};` : 'export const GRACE_HOURS = 48;',
      ),
      'db/migrations/001_lockers.sql': lines('CREATE TABLE lockers (id int);'),
      'db/migrations/002_parcels.sql': lines('CREATE TABLE parcels (id int);'),
      'db/migrations/003_couriers.sql': lines(
        'CREATE TABLE couriers (id int);',
        'ALTER TABLE parcels ADD courier int;',
      ),
    },
    'Tomas Okafor',
  );
  git('git tag v1.4.0; git branch done/PB-188-late-fees');
  git('git rm -q src/legacy/fax.js; git commit -qm "Drop the old notifier"', 'Ilse Brandt');
  commit(
    'Add release tooling',
    {
      'ops/print-routes.sh': lines('#!/bin/sh', 'echo "POST /open"; echo "GET /health"'),
      'ops/verify_i18n.sh': lines('#!/bin/sh', 'echo "pt_BR: 1 key missing"'),
      'ops/Containerfile': lines('FROM node:20.11-alpine', 'EXPOSE 7310'),
      Makefile: lines('.PHONY: types purge', 'types:', '\t@echo "typecheck: 5 files ok"', 'purge:', '\trm -rf dist'),
      'env.template': lines('DB_URL=', 'SMS_SENDER=parcelbox'),
    },
    'Ilse Brandt',
  );
  sh('chmod 755 ops/*.sh');
  commit(
    'Shorten the grace period',
    {
      'src/billing/fees.ts': series(14, (i) =>
        i ? `export const tier${i} = ${i * 25};` : 'export const GRACE_HOURS = 36;',
      ),
    },
    'Tomas Okafor',
  );
  git('git switch -qc feat/PB-214-qr-scanner');
  commit('Read codes from the camera', { 'src/scan/camera.ts': lines('export const fps = 15;') }, 'Tomas Okafor');
  commit('Describe the reader', { 'docs/reader.md': lines('Hold it still.') });
  git('git switch -qc hotfix/PB-230-door-sensor trunk');
  commit('Debounce the contact', { 'src/lockers/sensor.ts': lines('export const debounce = 40;') });
  git('git switch -q trunk');
  write({ 'env.template': lines('DB_URL=', 'SMS_SENDER=parcelbox', 'SMS_RETRIES=3') });
  git('git stash push -qm "sms retries"');
  write({
    'README.md': lines('# parcelbox', 'Parcel lockers for small shops.', 'Now with chilled doors.'),
    'locales/en.json': json({ welcome: 'Hello', collect: 'Collect', expired: 'Expired' }),
    'ideas.txt': lines('solar roof'),
    'dist/bundle.js': lines('bundle()'),
    'debug.log': lines('started'),
  });
  sh('git add locales/en.json');
  return snapshot(dir);
}

const project = () => ({
  '/home/noor/.gitconfig': lines('[user]', '\tname = Noor Haddad', '\temail = noor@example.org'),
  ...under('/home/noor/parcelbox', inScratch(repository)),
});

const home = () =>
  under('/home/noor', {
    '.bashrc': lines("alias gs='git status'", 'export EDITOR=nano', "alias ll='ls -l'"),
    '.ssh/config': lines(
      'Host attic',
      '  HostName 192.0.2.41',
      '  User pi',
      'Host bastion',
      '  HostName 198.51.100.7',
      '  User ops',
    ),
    'Downloads/Boarding Pass LIS.pdf': blob(90, 2),
    'Downloads/dishwasher-manual.pdf': blob(1500, 70),
    'Downloads/statement_q3.PDF': blob(60, 12),
    'Downloads/editor_2.1_amd64.deb': blob(2600, 95),
    'Downloads/viewer_0.9_amd64.deb': blob(300, 5),
    'Downloads/lecture.mkv.part': blob(500, 16),
    'Downloads/inter-typeface-v4.zip': packed(ZIP, {
      'Inter-Bold.ttf': 'bold',
      'Inter-Thin.ttf': 'thin',
      'OFL.txt': 'Open font terms\n',
    }),
    'Documents/Flat/tenancy_agreement_signed.txt': lines('Rent: 940', 'Deposit: 1880', 'Notice: two months'),
    'Documents/Flat/meter readings.tsv': lines('month\tgas\tpower', 'jan\t81\t210', 'feb\t74\t190', 'mar\t52\t245'),
    'Documents/Career/Haddad_resume_2025.md': lines('# Noor Haddad', 'Backend engineer with nine years of practice'),
    'Documents/Career/cover-letter.md': lines(
      'Dear team,',
      'I recieve your newsletter and recieve it gladly.',
      'Hope to recieve news.',
    ),
    'Documents/spending.csv': lines(
      'date;shop;category;eur',
      '2025-03-01;Lindqvist;food;42',
      '2025-03-04;Railco;travel;118',
      '2025-03-09;Bakehouse;food;9',
      '2025-04-02;Pagina;books;27',
      '2025-04-06;Lindqvist;food;36',
    ),
    'Documents/contacts.vcf': series(7, (i) => `BEGIN:VCARD\nFN:Friend ${i}\nEND:VCARD`),
    'Pictures/porto/DSC_0101.JPG': blob(210, 40),
    'Pictures/porto/DSC_0102.JPG': blob(220, 40),
    'Pictures/porto/DSC_0101.NEF': blob(700, 40),
    'Pictures/porto/.DS_Store': 'x',
    'Pictures/cat.jpg': blob(80, 9),
    'Pictures/cat-again.jpg': blob(80, 9),
    'Pictures/.DS_Store': 'yy',
    'Pictures/unsorted': FOLDER,
    'Music/Low Tide.flac': blob(400),
    'Music/Night Bus.mp3': blob(120),
    'Music/ember.mp3': blob(110),
    'notes/chores.md': lines(
      '- [x] descale kettle',
      '- [ ] renew passport',
      '- [ ] oil the bike',
      '- [x] return drill',
    ),
    'notes/party-invited.txt': lines('Mirela', 'Anselm', 'Yusuf', 'Greta', 'Dov'),
    'notes/party-replied.txt': lines('Greta', 'Anselm', 'Dov'),
    'notes/groceries.txt': lines('rice', 'lemons', 'tahini', 'rice', 'dill', 'lemons'),
    'notes/from-windows.txt': 'first row\r\nsecond row\r\n',
    'notes/misc2.txt': lines('Bike lock is at the shed', 'The plumber is Casimir Webb'),
    'notes/untitled.txt': '',
    'bin/standup': script('echo notes', '644'),
  });

const PATHS = ['/search', '/rooms', '/search', '/checkout', '/search', '/rooms', '/health', '/search'];
const server = () => ({
  ...under('/var/log/innkeep', {
    'edge.log': series(
      40,
      (i) =>
        `203.0.113.${[5, 18, 5, 77, 5, 18, 92][i % 7]} - - [14/May/2025:${10 + Math.floor(i / 12)}:${10 + i}:00 +0000] "${i % 8 === 3 ? 'POST' : 'GET'} ${PATHS[i % 8]} HTTP/1.1" ${i % 9 === 4 ? 502 : i % 13 === 0 ? 403 : 200} ${i % 10 === 1 ? 502 : 900 + i}`,
    ),
    'worker.jsonl': lines(
      ...[
        ['invoice', 'info', 120],
        ['thumbnail', 'error', 3400],
        ['digest', 'info', 980],
        ['reindex', 'warn', 15200],
        ['payout', 'error', 45],
      ].map(([job, severity, took_ms]) => JSON.stringify({ job, severity, took_ms })),
    ),
    'db.log': lines(
      '01:00 LOG checkpoint begun',
      '01:05 LOG vacuum rooms',
      '01:09 LOG lock wait',
      '01:10 PANIC disk full',
      '01:12 LOG recovery started',
      '01:15 LOG redo done',
      '01:20 LOG ready',
    ),
    'logins.log': lines(
      'user=amara result=ok',
      'user=deploy result=denied',
      'user=guest result=denied',
      'user=deploy result=denied',
      'user=piet result=ok',
    ),
    'edge.log.1': aged(9, 'rotated edge'),
    'db.log.1': aged(2, 'rotated db'),
    'db.log.2.gz': {
      ...packed('gzip -nc a', { a: lines('LOG start', 'deadlock on bookings', 'LOG idle', 'deadlock on guests') }),
      age: 33 * DAY,
    },
  }),
  ...under('/etc/innkeep', {
    'app.ini': lines(
      '; main settings',
      '[http]',
      'port = 8443',
      '',
      '[database]',
      'port = 6432',
      'pool_max = 20',
      '; features',
      '[flags]',
      'maintenance = off',
    ),
    'app.ini.dist': lines(
      '; main settings',
      '[http]',
      'port = 8443',
      '',
      '[database]',
      'port = 6432',
      'pool_max = 5',
      '; features',
      '[flags]',
      'maintenance = off',
    ),
    'blocked-clients.list': lines('198.51.100.23', '198.51.100.61'),
    'tls/site.key': { text: lines('placeholder'), mode: '644' },
    'tls/site.crt': lines('placeholder certificate'),
    'schedule.cron': lines('15 2 * * * dump-db', '#0 4 * * * prune-cache', '*/5 * * * * send-mail'),
  }),
  ...under('/opt/innkeep', {
    'releases/r41/VERSION': lines('3.8.0'),
    'releases/r42/VERSION': lines('3.9.1'),
    'releases/r43/VERSION': lines('4.0.0-rc1'),
    live: link('releases/r42'),
    canary: link('releases/r39'),
    'exports/bookings.csv': lines(
      'ref,guest,city,nights,status',
      'B71,Aldous,Ghent,3,paid',
      'B72,Benedikta,Turin,12,cancelled',
      'B73,Cosmo,Ghent,2,paid',
      'B74,Delphine,Bergen,9,pending',
      'B75,Evander,Turin,5,paid',
    ),
    'exports/rooms.json': json([
      { name: 'Garret', beds: 1, free: true },
      { name: 'Orchard', beds: 4, free: false },
      { name: 'Harbour', beds: 3, free: true },
    ]),
    'dumps/pg-mon.dump': blob(600, 18),
    'dumps/pg-thu.dump': blob(1300, 15),
    'dumps/pg-sun.dump': blob(800, 5),
    'dumps/pg-tue.dump': blob(200, 3),
    'dumps/HOWTO': aged(200, 'Restore with care.'),
    'archive/theme-autumn.tgz': packed(TGZ, {
      'theme/colours.css': 'a { color: peru }\n',
      'theme/logo.svg': '<svg/>\n',
    }),
    'spool/m1.eml': aged(2, 'To: aldous'),
    'spool/m2.eml': { text: lines('To: cosmo'), age: HOUR / 4 },
    'spool/retry/m3.eml': aged(6, 'To: evander'),
    'spool/sender.lock': '',
    'uploads/plan.png': { ...blob(40), mode: '666' },
    'uploads/menu.pdf': blob(25),
    'uploads/thumbs': FOLDER,
    'tools/qdepth': script('echo "mail queue depth: 3"'),
    'tools/warm-cache': script('echo "warmed $1"'),
    'tools/notes.txt': lines('warm-cache CITY'),
  }),
});

writeFixtures([
  ['validation-project', '/home/noor/parcelbox', project],
  ['validation-home', '/home/noor', home],
  ['validation-server', '/opt/innkeep', server],
]);
