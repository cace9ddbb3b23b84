// Commands that run until they are stopped. All that a person edits meanwhile would be taken for their work.
import { names } from '../../core/words.ts';
import type { Invocation } from '../facts.ts';

const TASKS = names('dev serve start watch preview storybook');
const each = (starts: string, ends: readonly string[]): string[] =>
  starts.split(', ').flatMap((start) => ends.map((end) => `${start} ${end}`));

/** Each by its first words, of which there are at most three. */
export const SERVERS: readonly string[] = [
  ...each('npm run, pnpm, pnpm run, yarn, yarn run, bun, bun run, deno task', TASKS),
  ...each('make, just', names('serve server watch')),
  ...each('python, python3', ['-m http.server', '-m uvicorn', 'manage.py runserver']),
  ...each('docker compose, docker-compose, podman compose', names('up logs watch')),
  ...each('vite, npx vite, next, npx next, nuxt, astro, ng, wrangler, fastapi', names('dev serve start preview')),
  ...each('hugo, jekyll, mkdocs, mdbook, rails, bin/rails, ollama, php artisan', names('serve server s')),
  ...names('uvicorn gunicorn nodemon http-server live-server jupyter jupyter-lab redis-server postgres mongod caddy'),
  ...[
    'npm start',
    'php -S',
    'node --watch',
    'flask run',
    'streamlit run',
    'cargo watch',
    'tsc --watch',
    'tsc -w',
    'npx serve',
  ],
];

export function isServer({ program, args }: Invocation): boolean {
  return [0, 1, 2].some((count) => SERVERS.includes([program, ...args.slice(0, count)].join(' ')));
}
