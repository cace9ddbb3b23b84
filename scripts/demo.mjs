// Makes docs/demo.svg from a real zsh in tmux, in a sandbox, with the engine and model that `npm run test:model` installed.
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { load, ROOT } from '../bench/load.mjs';

const { Home, until } = await load('../tests/support/home');
const [COLUMNS, CELL, ROW, MARGIN] = [84, 8.4, 19, 16];
const COLOURS = { 31: '#f7768e', 32: '#9ece6a', 33: '#e0af68', 34: '#7aa2f7', 35: '#bb9af7', 36: '#7dcfff' };

const home = new Home({ DRIFT_PROVIDER: 'embedded', DRIFT_MODEL: 'drift:1.7b', DRIFT_REHEARSE: '0' });
home.sh(`mkdir -p logs ~/.drift; cp -R '${ROOT}.cache/real-engines/engine' ~/.drift/; ln -s '${ROOT}.cache/real-engines/models' ~/.drift/
  for day in 1 2 3; do seq 90000 > logs/api-$day.log; done; seq 9000 > debug.log; touch README.md; echo "PS1='%F{blue}%~%f ❯ '" > ~/.zshrc`);
await home.drift(['setup', 'zsh', '--no-model']);
await home.drift(['--print', 'warm up']);
const tmux = (...args) =>
  execFileSync('tmux', ['-u', '-S', `${home.path}/.tmux`, ...args], { env: home.env, encoding: 'utf8' });
const sees = (pattern) => until(() => pattern.test(tmux('capture-pane', '-p').trimEnd()));
const sandbox = [
  'bwrap',
  '--ro-bind',
  '/',
  '/',
  '--dev-bind',
  '/dev',
  '/dev',
  '--bind',
  home.path,
  home.path,
  '--unshare-net',
];
tmux('-f', '/dev/null', 'new-session', '-d', '-x', String(COLUMNS), '-y', '50', '-c', home.work, ...sandbox, 'zsh');
await sees(/❯$/);
tmux('send-keys', 'delete the log files in logs', 'C-Space');
await sees(/esc cancel$/);
tmux('send-keys', 'y');
await sees(/❯$/);
tmux('send-keys', 'drift undo --yes', 'Enter');
await sees(/Undone.*❯$/s);
const rows = tmux('capture-pane', '-p', '-e').trimEnd().split('\n');
tmux('kill-server');
home.remove();

const style = { fill: undefined, bold: false, dim: false };
function spans(row) {
  return row
    .split('\x1b[')
    .map((piece, index) => {
      const [, codes = '', text = piece] = (index > 0 && /^([\d;]*)m(.*)$/.exec(piece)) || [];
      for (const code of index > 0 ? codes.split(';').map(Number) : []) {
        if (code === 0 || code === 39 || COLOURS[code]) style.fill = COLOURS[code];
        if (code <= 2 || code === 22) Object.assign(style, { bold: code === 1, dim: code === 2 });
      }
      const escaped = text.replaceAll('&', '&amp;').replaceAll('<', '&lt;');
      return (
        text &&
        `<tspan fill="${style.fill ?? (style.dim ? '#737aa2' : '#c0caf5')}"${style.bold ? ' font-weight="bold"' : ''}>${escaped}</tspan>`
      );
    })
    .join('');
}
const [width, height] = [Math.ceil(COLUMNS * CELL + 2 * MARGIN), rows.length * ROW + 2 * MARGIN];
const lines = rows.map(
  (row, index) => `<text x="${MARGIN}" y="${MARGIN + 14 + index * ROW}" xml:space="preserve">${spans(row)}</text>`,
);
writeFileSync(
  `${ROOT}docs/demo.svg`,
  `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" font-family="Menlo, 'DejaVu Sans Mono', monospace" font-size="14">
<title>Drift in zsh</title>
<rect width="100%" height="100%" rx="8" fill="#1a1b26"/>
${lines.join('\n')}
</svg>
`,
);
