import { Command } from 'commander';
import { version } from '../../../package.json';
import { usageError } from '../../core/errors.ts';
import { capitalised } from '../../core/words.ts';
import { pluginNamed, pluginNames, runPlugin } from './plugins.ts';
import { route } from './route.ts';
import { type Invoked, VERBS, type Verb } from './verb-table.ts';

const GROUPS = {
  'Every day:': ['undo', 'restore', 'history', 'explain', 'fix', 'chat'],
  'Asking for commands and answers:': ['suggest', 'find', 'ask', 'run', 'check'],
  'Going back and forth:': ['diff', 'redo', 'again', 'web', 'cleanup'],
  'Undo for what you type, and for other agents:': ['guard', 'mcp', 'hook'],
  'Setting up:': ['setup', 'doctor', 'models', 'config', 'init', 'completion', 'uninstall'],
};

function define(command: Command, verb: Verb): Command {
  for (const { flags, about, repeats } of verb.flags) {
    if (repeats) command.option(flags, about, (value: string, earlier: string[] = []) => [...earlier, value]);
    else command.option(flags, about);
  }
  return command;
}

function overview({ command }: { command: Command }): string {
  const help = command.createHelp();
  help.helpWidth = process.stdout.columns || 80;
  help.minWidthToWrap = 20;
  const row = (call: string, about: string): string => help.formatItem(call, 23, about, help);
  const prose = (text: string): string[] => [help.boxWrap(text, help.helpWidth ?? 80)];
  const groups = Object.entries(GROUPS).map(([title, names]) => [
    title,
    ...names
      .flatMap((name) => VERBS.filter((verb) => verb.name === name))
      .map(({ name, usage, about }) => row(`${name} ${usage}`, about)),
  ]);
  const plugins = pluginNames();
  return [
    prose(
      'Type what you want at your prompt, and press Ctrl+Space. Drift proposes a command, shows what it will change, and can undo it. `drift setup` adds the key.',
    ),
    ['Without the key, write the request after drift:', '  drift compress the logs older than a week'],
    ...groups,
    [
      'On another machine, with the model of this one:',
      row('--host NAME …', 'run the Drift that is installed there, over ssh'),
    ],
    ...(plugins.length > 0 ? [['Your plugins:', ...plugins.map((name) => row(name, `run drift-${name}`))]] : []),
    [...prose('`drift VERB --help` tells more about each. These options go before a request.'), ''],
  ]
    .map((lines) => lines.join('\n'))
    .join('\n\n');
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
  const [first = '', ...rest] = argv;
  if (/^--host(=|$)/.test(first))
    return (await import('./host.ts')).onHost(first.includes('=') ? [first.slice(7), ...rest] : rest, parsed);
  const plugin = pluginNamed(first);
  if (plugin) return runPlugin(plugin, rest);
  const { verb, flags, operands } = parsed(argv);
  return (await verb.load())(operands, flags, VERBS);
}

function parsed(argv: readonly string[]): Invoked {
  const { verb, flags, operands } = route(asFlags(argv));
  const isBare = verb.name === 'suggest' && !argv.includes('suggest');
  const command = new Command(isBare ? 'drift' : `drift ${verb.name}`)
    .description(isBare ? '' : `${capitalised(verb.about)}.`)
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
  if (isBare) command.version(version, '-V, --version', 'print the version').addHelpText('before', overview);
  command.parse(flags, { from: 'user' });
  return { verb, flags: command.opts(), operands };
}
