#!/usr/bin/env node
// Writes the file trees that exam/fresh.jsonl runs in, in the judge's fixture format. All content is invented.
// Usage: node bench/accuracy/fixtures.mjs exam/fixtures    (needs git, GNU tar, gzip and zip)
import {
  blob,
  DAY,
  FOLDER,
  HOUR,
  history,
  inScratch,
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
  git('git init -q --template= -b main');
  commit('Start the project', {
    '.gitignore': lines('__pycache__/', 'logs/', 'build/', '.env'),
    'README.md': lines('# tidewatch', '', 'Reads tide gauges and warns of high water.'),
    'pyproject.toml': lines('[project]', 'name = "tidewatch"', 'version = "0.4.2"'),
    'requirements.txt': lines('click==8.1.7', 'PyYAML==6.0.1', 'requests==2.31.0'),
    Makefile: lines(
      'test:\n\t@python3 -B -m unittest discover -s tests 2>&1',
      'style:\n\t@echo "lint: 0 problems"',
      'clean:\n\trm -rf build',
    ),
    'tidewatch/__init__.py': '',
    'tidewatch/cli.py': lines('def main():', '    print("tidewatch")'),
    'tidewatch/parser.py': lines('def parse_reading(row):', '    return float(row.split(",")[1])'),
    'tidewatch/stations.py': lines('def load_stations():', '    # FIXME: read these from disk', '    return ["Dover"]'),
  });
  commit(
    'Add alert thresholds',
    {
      'tidewatch/alerts.py': lines(
        'from tidewatch.parser import parse_reading',
        'def is_flooding(row):',
        '    # FIXME: the limit differs by station',
        '    return parse_reading(row) > 5.5',
      ),
      'config/settings.yaml': lines('port: 8140', 'debug: true', 'cache: true', 'poll_seconds: 60'),
      '.env.sample': lines('GAUGE_REGION=north', 'LOG_LEVEL=info'),
    },
    'Tomas Berg',
  );
  git('git tag v0.3.0');
  write({
    'tools/seed_demo_data.sh': script('echo "seeded 12 demo stations"').text,
    'tools/nightly-backup.sh': script('echo "backup done"').text,
  });
  sh('chmod +x tools/seed_demo_data.sh');
  commit('Add tests and helper scripts', {
    'tests/test_parser.py': lines(
      'import unittest',
      'from tidewatch.parser import parse_reading',
      'class ParserTest(unittest.TestCase):',
      '    def test_height(self):',
      '        self.assertEqual(parse_reading("Dover,4.5"), 4.5)',
    ),
  });
  git('git tag v0.4.0; git branch chore/tidy-imports; git switch -qc spike/old-graphql');
  commit('Try a GraphQL schema', { 'schema.graphql': lines('type Station { name: String }') });
  git('git switch -q main');
  commit(
    'Fix timezone offset',
    {
      'tidewatch/parser.py': lines('UTC_OFFSET = 0', 'def parse_reading(row):', '    return float(row.split(",")[1])'),
    },
    'Ilse Maes',
  );
  commit('Document the station list', { 'docs/station-list.md': lines('# Stations', '', '- Dover', '- Whitby') });
  git('git switch -qc feature/csv-export');
  commit('Write readings as CSV', { 'tidewatch/export.py': lines('SEPARATOR = ","') }, 'Tomas Berg');
  commit('Explain the export format', { 'docs/export.md': lines('# Export') }, 'Tomas Berg');
  git('git switch -qc bugfix/station-timeout main');
  commit('Give slow gauges more time', { 'tidewatch/limits.py': lines('TIMEOUT = 30') });
  git('git switch -q main');
  sh('echo "RETRIES = 3" >> tidewatch/stations.py');
  git('git stash push -qm "half-done retry logic"');
  sh('echo "VERBOSE = False" >> tidewatch/cli.py; git add tidewatch/cli.py');
  sh('echo "Work in progress." >> README.md; echo "units: feet" >> config/settings.yaml');
  // An index read from a tree holds no inode numbers or times, so it is the same on every run.
  sh('tree=$(git write-tree); rm .git/index; git read-tree "$tree"');
  write({
    'ideas.txt': lines('plot the spring tides'),
    'tidewatch/__pycache__/cli.cpython-39.pyc': 'stale',
    'tests/__pycache__/test_parser.cpython-39.pyc': 'stale',
    'build/tidewatch-0.4.1.whl': 'stale',
    'logs/poller.log': series(40, (i) => `08:${10 + i} ${i % 6 === 2 ? 'WARN slow' : 'INFO read'} gauge-${100 + i}`),
  });
  return snapshot(dir);
}

const project = () => ({
  '/home/noor/.gitconfig': lines('[user]', '\tname = Noor Haddad', '\temail = noor@example.org'),
  ...under('/home/noor/tidewatch', inScratch(repository)),
});

const home = () => ({
  ...under('/home/noor/Desktop', {
    'Screenshot 2025-02-11 at 09.14.png': blob(40, 30),
    'Screenshot 2025-02-19 at 17.02.png': blob(44, 22),
    'Screenshot 2025-03-01 at 11.45.png': blob(48, 12),
    'club-logo.png': blob(12, 90),
    'DSC_0412.JPG': blob(120, 40),
    'DSC_0413.JPG': blob(124, 40),
    'Lease Agreement (signed).pdf': blob(80, 200),
    'boarding-pass-LIS.pdf': { ...blob(16), age: 2 * HOUR },
    'CV_Noor_final_v3.docx': blob(28, 15),
    'podcast-ep12.mp3.crdownload': blob(64, 5),
    'atlas.iso.crdownload': blob(200, 6),
    'Shopping List.txt': lines('rice', 'lemons', 'tahini', 'coffee'),
    'untitled folder': FOLDER,
    'wedding/first dance.mov': blob(1500, 100),
    'wedding/cake.jpg': blob(90, 100),
    'uni/lecture-notes.txt': lines('Week 1: waves'),
    'font_pack_2024.zip': packed(ZIP, { 'Marlow-Bold.ttf': 'bold', 'Marlow-Light.ttf': 'light', 'OFL.txt': 'terms' }),
    'old-blog-backup.tar.gz': packed(TGZ, { 'blog/hello.html': 'hello', 'blog/lisbon-trip.html': 'trams' }),
  }),
  ...under('/home/noor/Documents', {
    'expenses_2025.csv': lines(
      'date,category,amount',
      '2025-01-04,groceries,42',
      '2025-01-09,transport,18',
      '2025-01-15,rent,760',
      '2025-02-02,groceries,57',
      '2025-02-12,books,95',
      '2025-02-20,transport,23',
    ),
    'party-guests.txt': lines('Yusuf', 'Amara', 'Piet', 'Amara', 'Lena', 'Yusuf', 'Carlos'),
    'contacts.json': lines(
      JSON.stringify(['Amara', 'Piet', 'Lena'].map((name, i) => ({ name, email: `${name[0]}${i}@example.org` }))),
    ),
    'cover letter.txt': lines('Dear Northwind team,', 'I admire Northwind and hope to join Northwind.', 'Noor'),
    'todo.md': lines('- [x] pay rent', '- [ ] renew passport', '- [x] book flights', '- [ ] return library books'),
    'essay_draft1.txt': lines('The sea rises twice a day.', 'The moon pulls it.', 'Sailors have long known this.'),
    'essay_draft2.txt': lines('The sea rises twice a day.', 'Gravity pulls it.', 'Sailors have long known this.'),
    'thesis/chapter1.md': series(9, (i) => `Opening point ${i} stands.`),
    'thesis/chapter2.md': series(13, (i) => `Method step ${i}.`),
    'thesis/chapter3.md': series(4, (i) => `Result ${i}.`),
    'cooking/dal.txt': lines('lentils', 'Coconut milk', 'cumin'),
    'cooking/macaroons.txt': lines('egg whites', 'coconut', 'sugar'),
    'cooking/flatbread.txt': lines('flour', 'yoghurt'),
    'Tax Return 2024.pdf': blob(60, 120),
  }),
});

const CLIENTS = [7, 21, 7, 35, 7, 21, 48, 7, 35, 21];
const server = () =>
  under('/srv', {
    'www/index.html': lines('<h1>Harbour Books</h1>', '<a href="http://old.example.org/shop">Shop</a>'),
    'www/about.html': lines('<p>Since 1987</p>'),
    'www/help/returns.html': lines('<a href="http://old.example.org/returns">Returns</a>'),
    'www/help/returns.html.bak': lines('<p>Old text</p>'),
    'www/css/site.css': lines('body { margin: 0 }'),
    'www/css/site.css.bak': lines('body { margin: 8px }'),
    'www/img/banner.PNG': blob(300),
    'www/img/icon.png': blob(4),
    'www/img/shelf.jpg': blob(700),
    'www/upload.php': { text: lines('<?php // upload'), mode: '666' },
    'logs/access.log': series(
      30,
      (i) => `192.0.2.${CLIENTS[i % 10]} GET /page${i} ${i % 7 === 3 ? 404 : 200} ${500 + i}`,
    ),
    'logs/mail.log': lines('sent m1', 'Timeout on m2', 'sent m3', 'TIMEOUT on m4', 'timeout on m5', 'sent m6'),
    'logs/cron.log': { text: lines('job ran'), age: 12 * DAY },
    'logs/old/january.log': { text: lines('january'), age: 75 * DAY },
    'logs/old/february.log': { text: lines('february'), age: 45 * DAY },
    'logs/old/index.txt': { text: lines('two logs'), age: 80 * DAY },
    'data/staff.csv': lines('name,team,salary', 'Odile,sales,410', 'Bram,stock,95', 'Keiko,sales,1200', 'Ravi,web,380'),
    'data/weights.txt': lines(34, 7, 120, 58, 9, 215),
    'data/ordered.txt': lines('atlas', 'bestiary', 'cookbook', 'diary'),
    'data/shipped.txt': lines('atlas', 'cookbook', 'epic'),
    'data/notice.txt': lines('Closed on Monday', '', 'Open late on Friday', '', '', 'Thank you'),
    'data/ledger.txt': series(25, (i) => `entry-${101 + i}`),
    'conf/shop.conf': lines('# shop settings', 'workers=4', '', '# network', 'listen=8080', 'admin_listen=9090'),
    'conf/mail.conf': lines('relay=none'),
    'conf/private/billing.ini': lines('currency=EUR'),
    'bin/rotate.sh': script('echo rotate', '644'),
    'bin/reindex.sh': script('echo reindex', '644'),
    'bin/healthcheck': script('echo ok'),
    'bin/USAGE.txt': lines('Run from cron.'),
    'share/video/tour.mp4': blob(2600, 50),
    'share/scans/catalogue.tif': blob(1400, 9),
    'share/scans/receipt.tif': { ...blob(30), age: 3 * HOUR },
    'share/scans/blank.tif': '',
    'share/memos/rota.txt': { text: lines('Odile on Monday'), age: 5 * HOUR },
    'share/memos/placeholder.txt': '',
    'share/inbox': FOLDER,
    'share/video/drafts': FOLDER,
    'share/latest-scan': link('scans/receipt.tif'),
    'share/lost-price-list': link('memos/prices.txt'),
    'backups/site-2024.tar.gz': packed(TGZ, { 'site/home.html': 'home', 'site/robots.txt': 'allow' }),
    'backups/orders.sql.gz': packed('gzip -nc orders.sql', { 'orders.sql': series(17, (i) => `INSERT ${i};`) }),
  });

writeFixtures([
  ['fresh-project', '/home/noor/tidewatch', project],
  ['fresh-home', '/home/noor', home],
  ['fresh-server', '/srv', server],
]);
