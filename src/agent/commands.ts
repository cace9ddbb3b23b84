// What a line that starts with a slash does, in the terminal, on the page and in a script alike.

import { DriftError } from '../core/errors.ts';
import { shortPath } from '../core/paths.ts';
import { clipped, count } from '../core/words.ts';
import { exists } from '../effects/files/locate.ts';
import { mayBeProject } from '../effects/world.ts';
import { connect } from '../model/selection/connect.ts';
import { canUndo } from '../store/runs/record.ts';
import { asksForUndo } from '../workflow/undo/undo-words.ts';
import type { Agent, TurnOutcome } from './agent.ts';
import { skillStartedBy, skillText } from './extensions/skills.ts';
import { GENERAL } from './extensions/sub-agents.ts';
import { policyOf } from './permissions/policy.ts';
import { changeProject, projectAt } from './permissions/project-settings.ts';
import { chooseStronger } from './stronger.ts';
import { factsAboutUser, factsPath } from './tools/facts.ts';
import { linesThatFit } from './tools/reading.ts';
import { runsByTurn } from './undo.ts';

export interface SlashCommand {
  about: string;
  /** What may follow its name. */
  takes?: string;
  run(agent: Agent, given: string, signal: AbortSignal): void | Promise<void>;
}

type Row = [string, string];

const brief = ({ name, description }: { name: string; description: string }): Row => [name, clipped(description, 160)];

function list({ front }: Agent, rows: Row[], title: string, otherwise: string): void {
  front.emit({ type: 'listing', title: rows.length > 0 ? title : otherwise, rows });
}

async function listServers(agent: Agent, given: string, signal: AbortSignal): Promise<void> {
  const { extensions, session } = agent;
  if (given && given !== 'restart') throw new DriftError('/mcp takes only the word restart after it.');
  if (given) extensions.stopServers();
  await extensions.refresh(signal);
  const tools = await extensions.serverTools(signal);
  const rows = extensions.servers.flatMap(({ name, state, cause }): Row[] => {
    const own = tools.filter(({ server }) => server === name);
    const states = {
      starting: 'It is still starting.',
      ready: `It has ${count(own.length, 'tool')}.`,
      lost: cause,
    };
    const toolRows = own.map(
      (tool): Row => [
        `  ${tool.name}`,
        policyOf(tool, session.settings) === 'disabled'
          ? 'It is disabled.'
          : clipped(tool.spec.description.replace(/\s+/g, ' '), 60),
      ],
    );
    return [[name, states[state]], ...toolRows];
  });
  list(
    agent,
    rows,
    'These are your MCP servers, with their tools. /mcp restart starts them all anew.',
    'No MCP server is set up. Add one under "mcpServers" with `drift config edit`.',
  );
}

function switchAuto(agent: Agent): void {
  if (!agent.isAuto && !mayBeProject(agent.root, agent.session.world))
    throw new DriftError(
      'Auto mode works only in a project, and this folder is too wide to be one.',
      'Start the chat in a folder below it.',
    );
  agent.chosenAuto = !agent.isAuto;
  agent.say(
    agent.isAuto
      ? 'Auto mode is on for this chat. What stays in the project and can be undone in full is now done without asking. High risk, such as deleting a file, is still asked about.'
      : 'Auto mode is off, so changes are asked about again.',
  );
}

function forget(agent: Agent, given: string): void {
  const { allowed = [] } = projectAt(agent.root);
  const kind = given.replace(/\s+/g, ' ');
  if (!allowed.includes(kind))
    throw new DriftError(`"${kind}" is not among the commands that you have allowed here.`, '/allowed lists them.');
  changeProject(agent.root, { allowed: allowed.filter((other) => other !== kind) });
  agent.say(`From now on, ${kind} is asked about again.`);
}

async function useStronger(agent: Agent, _given: string, signal: AbortSignal): Promise<void> {
  const choice = await chooseStronger(agent, signal);
  if (!choice) return agent.say('The model stays as it is.');
  const { settings, front } = agent.session;
  const { name } = await agent.use(await connect({ ...settings, ...choice }, front), true);
  agent.chosenModel = choice;
  agent.say(`This chat now uses ${name}.`);
}

const SHARED: Record<string, SlashCommand> = {
  auto: { about: 'stop asking about changes that can be undone, or start again', run: switchAuto },
  stronger: { about: 'change to a stronger model that you have at hand, for this chat', run: useStronger },
  allowed: {
    about: 'list the commands that you have allowed in this project',
    run: (agent) =>
      list(
        agent,
        (projectAt(agent.root).allowed ?? []).map((kind) => [kind, '']),
        'These run without asking in this project. /forget and a command takes it off the list.',
        'There is no command that you always allow in this project. A question about a command offers that.',
      ),
  },
  forget: { about: 'take a command off that list', takes: 'COMMAND', run: forget },
  plan: {
    about: "show the agent's tasks and notes",
    run(agent) {
      const { tasks = [], notes = [] } = agent.chat.board ?? {};
      const rows = [
        ...tasks.map(({ status, text }): Row => [status, text]),
        ...notes.map((note): Row => ['note', note]),
      ];
      list(agent, rows, "This is the agent's plan.", 'The agent has written down no plan.');
    },
  },
  skills: {
    about: 'list your skills',
    run: (agent) =>
      list(
        agent,
        agent.extensions.skills.map(brief),
        'These are your skills. /NAME starts one, and /skill:NAME does if a command has the same name.',
        'You have no skill yet. One is a folder with a SKILL.md in ~/.drift/skills.',
      ),
  },
  agents: {
    about: 'list the sub-agents',
    run: (agent) =>
      list(agent, [...agent.extensions.roles, GENERAL].map(brief), 'The model can give tasks to these sub-agents.', ''),
  },
  mcp: { about: 'list the MCP servers and their tools', takes: '[restart]', run: listServers },
  facts: {
    about: 'show what every chat is told about you',
    run(agent) {
      const file = shortPath(factsPath(), agent.session.world);
      list(
        agent,
        factsAboutUser().map((fact) => ['-', fact]),
        `Every chat is told this. You can edit it in ${file}.`,
        `Nothing is kept about you. You can write facts into ${file}.`,
      );
    },
  },
  trust: {
    about: "decide again whether to use this project's skills, sub-agents and servers",
    async run(agent, _given, signal) {
      await agent.extensions.refresh(signal, true);
      const { skills, roles, servers } = agent.extensions;
      agent.say(
        `This chat has ${count(skills.length, 'skill')}, ${count(roles.length, 'named sub-agent')} and ${count(servers.length, 'MCP server')}.`,
      );
    },
  },
};

/** With those of the front end. */
export function commandsWith(own: Record<string, SlashCommand>, keys: Row[] = []): Record<string, SlashCommand> {
  const all: Record<string, SlashCommand> = {
    help: {
      about: 'list these commands',
      run(agent) {
        const rows = Object.entries(all).map(
          ([name, { about, takes }]): Row => [takes ? `/${name} ${takes}` : `/${name}`, about],
        );
        list(agent, [...rows, ...keys], 'Type what you want done, or one of these.', '');
      },
    },
    ...own,
    ...SHARED,
  };
  return all;
}

const SLASHED = /^\/([^\s/]+)(?:\s+(.*))?$/s;

export function commandIn(line: string, commands: Record<string, SlashCommand>): SlashCommand | undefined {
  const name = SLASHED.exec(line.trim())?.[1] ?? '';
  return Object.hasOwn(commands, name) ? commands[name] : undefined;
}

/** One line of the user's: a command, a skill, or a message. `piped` is text that came with it. */
export async function handleLine(
  agent: Agent,
  line: string,
  signal: AbortSignal,
  commands: Record<string, SlashCommand>,
  piped: string = '',
): Promise<TurnOutcome> {
  const [, name = '', given = ''] = SLASHED.exec(line.trim()) ?? [];
  const command = commandIn(line, commands);
  if (command) {
    if (given && !command.takes) throw new DriftError(`/${name} takes nothing after it.`);
    await command.run(agent, given, signal);
    return 'answered';
  }
  // After a turn that changed no file, "that" is something else, and the model has to work it out.
  if (asksForUndo(line) && runsByTurn(agent.chat).at(-1)?.some(canUndo)) {
    agent.front.emit({ type: 'user', text: line });
    return handleLine(agent, '/undo', signal, commands);
  }
  await agent.extensions.refresh(signal);
  const skill = skillStartedBy(line, agent.extensions.skills);
  // A message can start with a path.
  if (name && !skill && !exists(`/${name}`))
    throw new DriftError(`There is no command or skill /${name}.`, '/help and /skills list them.');
  await agent.connect();
  return agent.respond(
    line,
    signal,
    [skill && linesThatFit(skillText(skill, given), 1, agent.room * 2).text, piped].filter(Boolean).join('\n\n'),
  );
}
