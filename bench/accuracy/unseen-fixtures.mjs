#!/usr/bin/env node
// Writes the file trees that unseen.jsonl runs in. All content is invented. Held out: do not tune on it.
// Usage: node unseen-fixtures.mjs OUTDIR    (needs git, GNU tar, gzip and zip)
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
  const [edda, joss, mirel] = ['Edda Vorlund', 'Joss Okaro', 'Mirel Tanoa'];
  const rate = 'export const calcRate = (kg) => kg * 2;';
  git('git init -q --template= -b main');
  commit(
    'Set up the parcel service',
    {
      '.gitignore': lines('node_modules/', 'dist/'),
      '.env.local': lines('DEPOT=east'),
      'README.md': lines('# parcelbox', '', 'Prices and tracks parcels.'),
      'package.json': json({
        name: 'parcelbox',
        version: '1.1.0',
        scripts: {
          test: 'echo "6 tests passed"',
          'verify:types': 'echo "types are sound"',
          'verify:licenses': 'echo "licenses are fine"',
          'db:status': 'echo "2 migrations pending"',
        },
        dependencies: { fastify: '4.26.0', pino: '8.19.0' },
        devDependencies: { typescript: '5.4.2', vitest: '1.3.1' },
      }),
      'docs/onboarding.md': lines('# Your first week'),
      'src/index.js': lines("import { calcRate } from './rates.js';", 'console.log(calcRate(1), calcRate(2));'),
      'src/rates.js': lines(rate),
    },
    edda,
  );
  commit('Add zone pricing', { 'src/zones.js': lines("export const zones = ['near', 'far'];") }, joss);
  git('git tag v1.0.0');
  commit(
    'Print labels as ZPL',
    {
      'src/labels.js': lines('export function label(id) {', "  console.log('printing', id);", '}'),
      'src/fax.js': lines('export const fax = null;'),
    },
    edda,
  );
  commit('Charge more per parcel', { 'src/rates.js': lines('const FUEL_SURCHARGE = 0.07;', rate) }, mirel);
  git('git tag v1.1.0; git branch fix/label-margins; git rm -q src/fax.js');
  commit('Drop the old gateway', {}, joss);
  git('git branch chore/node-20; git switch -qc feat/PB-212-customs-forms');
  commit('Fill in CN22 forms', { 'src/customs.js': lines("export const form = 'CN22';") }, mirel);
  commit('Describe duty limits', { 'docs/duties.md': lines('# Duties', 'Gifts under 45 are exempt.') }, mirel);
  git('git switch -q main');
  commit(
    'Add tracking lookups',
    {
      'src/tracking.js': lines('export const track = (id) => id;'),
      'test/rates.test.js': lines("import { calcRate } from '../src/rates.js';", 'console.log(calcRate(3));'),
    },
    edda,
  );
  git('git switch -qc hotfix/round-weights');
  commit('Round weights up', { 'src/weights.js': lines('export const round = Math.ceil;') }, joss);
  git('git switch -qc wip/dark-theme main');
  commit('Try darker colours', { 'theme.css': lines('body { background: #111 }') }, edda);
  git('git switch -q main');
  commit('Add a promo bannr', { 'src/promo.js': lines("export const promo = 'SPRING';") }, joss);
  git('echo "export const LOCKERS = 3;" >> src/zones.js; git stash push -qm "locker sizes"');
  git('echo "// trace every scan" >> src/tracking.js; git stash push -qm "debug output"');
  sh('echo "const MINIMUM = 4;" >> src/rates.js; echo "Returns are coming." >> README.md; rm docs/onboarding.md');
  sh('rm .git/index; git read-tree HEAD');
  write({
    'scratch.txt': lines('ask about pallets'),
    'src/returns.js': lines('export const returns = [];'),
    'dist/bundle.js': lines('console.log("bundled");'),
    'node_modules/pino/pino.js': lines('console.log("vendor");'),
  });
  return snapshot(dir);
}

const project = () => ({
  '/home/noor/.gitconfig': lines('[user]', '\tname = Noor Haddad', '\temail = noor@example.org'),
  ...under('/home/noor/parcelbox', inScratch(repository)),
});

const personal = () =>
  under('/home/noor/Stuff', {
    '-draft.txt': lines('half a thought'),
    '.DS_Store': blob(1, 31),
    "Gran's plum cake.txt": lines('6 plums', '200 g butter', 'pinch of cardamom'),
    'Bike insurance [2024].pdf': blob(31, 420),
    'Bike insurance [2025].pdf': blob(33, 50),
    'dentist_quote FINAL (2).pdf': blob(21, 2),
    'best man speech.txt': lines('Friends and family, good evening.', 'I met the groom on a ferry.', 'Raise a glass!'),
    'books to read.txt': lines('Winter Orchard', 'Salt Roads', 'Amber Tide', 'Salt Roads', 'Moth Season', 'Amber Tide'),
    'packing list.txt': 'tent\r\nstove\r\nheadlamp\r\n',
    '~$budget.xlsx': blob(1, 60),
    '~$minutes.docx': blob(1, 61),
    'budget.xlsx': blob(18, 60),
    scan0007: { ...blob(9, 25), text: '%PDF-1.4\n' },
    'Flat handover & keys.zip': packed(ZIP, { 'meter-readings.txt': 'gas 48213\n', 'inventory.txt': 'two chairs\n' }),
    'sheet-music.tar.gz': packed(TGZ, { 'etude.ly': 'c d e\n', 'waltz.ly': 'g b d\n' }),
    'Norway trip/IMG_2201.jpeg': blob(210, 150),
    'Norway trip/IMG_2202.jpeg': blob(220, 150),
    'Norway trip/IMG_2202 copy.jpeg': blob(220, 150),
    'Norway trip/fjord at dusk.JPG': blob(260, 149),
    'Norway trip/ferry.mp4': blob(1200, 149),
    'Norway trip/.DS_Store': blob(1, 32),
    'Voice Memos/song idea 1.m4a': blob(70, 16),
    'Voice Memos/song idea 2.m4a': blob(75, 14),
    'Voice Memos/call with plumber.m4a': { ...blob(55), age: 3 * HOUR },
    'Paperwork/payslip_2024-11.pdf': blob(11, 400),
    'Paperwork/payslip_2024-12.pdf': blob(12, 380),
    'Paperwork/payslip_2025-01.pdf': blob(13, 340),
    'Paperwork/council-tax_2024.pdf': blob(14, 300),
    'journal/2025-01-12.md': aged(90, 'Snow all day.'),
    'journal/2025-02-03.md': aged(70, 'Booked the Kayak course.'),
    'journal/2025-02-27.md': aged(45, 'First time in a kayak.'),
    'journal/2025-03-09.md': aged(35, 'Painted the hall.'),
    'New Folder (3)': FOLDER,
    'Paperwork/to sort': FOLDER,
  });

const TRIP_COLUMNS = 'trip_id,rider_id,start_station,bike_type,duration_min,fare_eur';
const EVENTS = ['unlock', 'lock', 'unlock', 'low_battery', 'unlock', 'lock'];
const data = () =>
  under('/home/noor/bikeshare', {
    'trips_q1.csv': lines(
      TRIP_COLUMNS,
      'T101,R1,Quayside,electric,14,3.50',
      'T102,R2,Millgate,classic,42,6.00',
      'T103,R1,Quayside,classic,8,1.50',
      'T104,R3,Orchard,electric,105,18.25',
      'T105,R4,Quayside,cargo,27,7.00',
      'T106,R2,Millgate,electric,33,8.25',
      'T107,R1,Foundry,classic,5,1.00',
      'T108,R5,Quayside,classic,61,9.50',
      'T109,R3,Millgate,electric,19,4.75',
      'T110,R1,Orchard,classic,21,3.00',
    ),
    'trips_q2.csv': lines(
      TRIP_COLUMNS,
      'T201,R2,Foundry,classic,9,1.75',
      'T202,R6,Orchard,electric,48,11.00',
      'T203,R2,Foundry,cargo,120,26.50',
      'T204,R1,Millgate,classic,16,2.50',
      'T205,R6,Foundry,electric,73,15.00',
      'T206,R4,Quayside,classic,30,4.50',
      'T207,R2,Orchard,classic,12,2.00',
    ),
    'riders.csv': lines(
      'rider_id,full_name,email,town,birth_year',
      'R1,Anouk Brill,anouk@example.org,Eastmere,1991',
      'R2,Bastien Orr,bastien@example.net,Norhaven,1978',
      'R3,Calla Wynd,,Eastmere,2001',
      'R4,Dario Fenn,dario@example.org,Southwold,1985',
      'R5,Eluned Pask,,Norhaven,1969',
      'R6,Farid Lowe,farid@example.com,Eastmere,1996',
    ),
    'workshop_repairs.tsv': lines(
      'bike\tpart\tcost',
      'B11\tbrake pad\t12',
      'B27\trear wheel\t85',
      'B11\tchain\t24',
      'B40\tbell\t6',
    ),
    'weather_export.csv': lines(
      'day;rain_mm;temp_c',
      '2025-03-01;0;9',
      '2025-03-02;14;7',
      '2025-03-03;3;11',
      '2025-03-04;0;6',
    ),
    'stations.json': json([
      { name: 'Quayside', docks: 24, active: true, location: { district: 'Harbour' } },
      { name: 'Millgate', docks: 8, active: false, location: { district: 'Old Town' } },
      { name: 'Orchard', docks: 31, active: true, location: { district: 'Greenbank' } },
      { name: 'Foundry', docks: 12, active: false, location: { district: 'Harbour' } },
      { name: 'Viaduct', docks: 18, active: true, location: { district: 'Old Town' } },
    ]),
    'pricing.json': lines(
      JSON.stringify({
        currency: 'EUR',
        plans: { casual: { monthly_fee: 0 }, student: { monthly_fee: 6.5 }, commuter: { monthly_fee: 14 } },
        deposit: 50,
      }),
    ),
    'events.jsonl': series(18, (i) => JSON.stringify({ seq: 500 + i, type: EVENTS[i % 6], bike: `B${60 + i}` })),
    'incoming/batch-a.json': json({ bikes: 4 }),
    'incoming/batch-b.json': lines('{ "bikes": 7,'),
    'incoming/batch-c.json': json({ bikes: 2 }),
    'fleet_ids.txt': lines('B11', 'B27', 'B33', 'B40', 'B52'),
    'inspected_ids.txt': lines('B40', 'B11', 'B52'),
  });

const server = () =>
  under('/opt/ticketing', {
    'logs/api.log': aged(
      1,
      '09:00:01 INFO boot complete',
      '09:04:10 DEBUG cache warmed',
      '09:12:44 ERROR seat map missing',
      '09:30:02 WARN queue is long',
      '10:01:15 INFO order 7731 opened',
      '10:01:16 DEBUG card token made',
      '10:01:19 ERROR payment declined',
      '10:20:40 INFO order 7732 opened',
      '11:02:03 WARN disk nearly full',
      '11:15:27 ERROR printer offline',
      '11:40:00 INFO nightly report sent',
    ),
    'logs/worker.log': {
      text: lines(
        'job 1 done',
        'job 2 started',
        'Traceback follows',
        '  in render_pdf',
        '  in load_font',
        'job 3 started',
        'job 3 done',
      ),
      age: HOUR,
    },
    'logs/api.log.1': aged(8, '08:00:00 INFO quiet day'),
    'logs/api.log.2.gz': {
      ...packed('gzip -nc log', { log: lines('07:00:00 INFO woke up', '07:10:00 ERROR deadlock on seats') }),
      age: 16 * DAY,
    },
    'logs/requests.csv': lines(
      'client_ip,path,status,latency_ms',
      '198.51.100.4,/events,200,500',
      '198.51.100.9,/checkout,502,2300',
      '198.51.100.9,/seats,200,95',
      '198.51.100.17,/basket,404,12',
      '198.51.100.9,/refund,500,870',
      '198.51.100.4,/login,200,64',
    ),
    'etc/app.env': lines(
      '# ticketing',
      'LOG_LEVEL=debug',
      'MAX_SEATS=8',
      'DB_HOST=db1.internal',
      'REPLICA_DB_HOST=db2.internal',
    ),
    'etc/app.staging.env': lines(
      '# ticketing',
      'LOG_LEVEL=debug',
      'MAX_SEATS=50',
      'DB_HOST=db1.internal',
      'REPLICA_DB_HOST=db2.internal',
    ),
    'etc/sites-available/boxoffice.conf': lines('server_name box.example.org;', 'proxy_pass http://10.0.0.5:7000;'),
    'etc/sites-available/partner-portal.conf': lines(
      'server_name partners.example.org;',
      'proxy_pass http://10.0.0.5:7100;',
    ),
    'etc/sites-available/status.conf': lines('server_name status.example.org;', 'proxy_pass http://10.0.0.8:7200;'),
    'etc/sites-enabled/boxoffice.conf': link('../sites-available/boxoffice.conf'),
    'etc/blocklist.txt': lines('203.0.113.7', '203.0.113.70', '203.0.113.21'),
    'keys/deploy_ed25519': lines('placeholder, not a key'),
    'keys/deploy_ed25519.pub': lines('placeholder, public half'),
    'bin/queue-depth.sh': script('echo "37 jobs waiting"'),
    'bin/cert-days-left.sh': script('echo "certificate lasts 19 more days"'),
    'bin/warm-cache.sh': script('echo warmed', '644'),
    'releases/2.7.0/app.bin': blob(100, 40),
    'releases/2.8.0/app.bin': blob(110, 20),
    'releases/2.8.1/app.bin': blob(115, 3),
    current: link('releases/2.8.1'),
    'dumps/tickets-0301.sql': blob(900, 30),
    'dumps/tickets-0312.sql': blob(950, 19),
    'dumps/tickets-0324.sql': blob(1100, 7),
    'dumps/tickets-0330.sql': blob(1300, 1),
    'cache/page-1.html': lines('one'),
    'cache/thumbs/hall.png': blob(6),
    'run/worker.pid': lines('48211'),
    'run/api.pid': lines('48190'),
  });

writeFixtures([
  ['unseen-project', '/home/noor/parcelbox', project],
  ['unseen-personal', '/home/noor/Stuff', personal],
  ['unseen-data', '/home/noor/bikeshare', data],
  ['unseen-server', '/opt/ticketing', server],
]);
