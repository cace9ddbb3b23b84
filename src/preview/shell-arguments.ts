import { asShellReads } from '../effects/shell/dialect.ts';
import { scriptOf } from '../effects/shell/quote.ts';
import type { World } from '../effects/world.ts';

const SHELL_FLAGS = { bash: ['--norc'], zsh: ['-f'], fish: ['--no-config'] } as const;

/** Starts the user's kind of shell on the steps, without their start-up files. */
export const shellArguments = (steps: readonly string[], world: World): string[] => [
  world.shell,
  ...SHELL_FLAGS[world.shell],
  '-c',
  scriptOf(steps.map((step) => asShellReads(step, world))),
];
