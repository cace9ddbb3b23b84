import { Command } from 'commander';
import { description, version } from '../../../package.json';
import { usageError } from '../../core/errors.ts';
import { route } from './route.ts';
import { VERBS, type Verb } from './verbs.ts';

function define(command: Command, verb: Verb): Command {
  for (const { flags, about, repeats } of verb.flags) {
    if (repeats) command.option(flags, about, (value: string, earlier: string[] = []) => [...earlier, value]);
    else command.option(flags, about);
  }
  return command;
}

function overview(): string {
  const rows = VERBS.filter(({ hidden }) => !hidden).map(
    ({ name, usage, about }) => `  ${`${name} ${usage}`.padEnd(22)}${about}`,
  );
  return `\nVerbs (\`drift VERB --help\` for each):\n${rows.join('\n')}\n\nExample:\n  drift compress the logs older than a week`;
}

/** `drift`, `drift help [VERB]` and `drift version` mean what they do for other tools. */
function asFlags(argv: readonly string[]): readonly string[] {
  const [first = 'help', ...rest] = argv;
  if (first === 'version' && rest.length === 0) return ['--version'];
  const isHelp = first === 'help' && (rest.length === 0 || VERBS.some(({ name }) => name === rest.join(' ')));
  return isHelp ? [...rest, '--help'] : argv;
}

/** Runs the command line, and returns its exit code. Help, the version and wrong flags end in commander's error. */
export async function runProgram(argv: readonly string[]): Promise<number> {
  const { verb, flags, operands } = route(asFlags(argv));
  const isBare = verb.name === 'suggest' && !argv.includes('suggest');
  const command = new Command(isBare ? 'drift' : `drift ${verb.name}`)
    .description(isBare ? description : verb.about)
    .usage(`[options] ${verb.usage}`)
    .exitOverride()
    .configureOutput({
      outputError: (text) => {
        throw usageError(
          text
            .replace(/^error: /, '')
            .replace(/\s+/g, ' ')
            .trim()
            .replace(/(?<![.)])$/, '.'),
          `See \`${command.name()} --help\`.`,
        );
      },
    });
  define(command, verb);
  if (isBare) command.version(version, '-V, --version', 'print the version').addHelpText('after', overview);
  command.parse(flags, { from: 'user' });
  return (await verb.load())(operands, command.opts());
}
