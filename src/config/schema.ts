import * as z from 'zod/mini';
import { PROVIDER_NAMES } from './provider-names.ts';

export interface Setting<T> {
  /** Built only for a setting that is given, to keep the start quick. */
  schema(): z.ZodMiniType<T>;
  /** Completes "must be …" in an error. */
  expected: string;
  fallback: T;
  about: string;
  env?: string;
  /** How the text of a flag or an environment variable becomes a value. */
  fromText(text: string): unknown;
}

type Kind<T> = Pick<Setting<T>, 'schema' | 'expected' | 'fromText'>;

const text: Kind<string> = { schema: () => z.string(), expected: 'text in quotes', fromText: (value) => value };

const toggle: Kind<boolean> = {
  schema: () => z.boolean(),
  expected: 'true or false',
  fromText: (value) => (/^(1|true|yes|on)$/i.test(value) ? true : /^(0|false|no|off)$/i.test(value) ? false : value),
};

const number = (least: number, most: number): Kind<number> => ({
  schema: () => z.number().check(z.gte(least), z.lte(most)),
  expected: `a number from ${least} to ${most}`,
  fromText: (value) => (value.trim() === '' ? value : Number(value)),
});

const oneOf = <const T extends string>(...choices: [T, ...T[]]): Kind<T> => ({
  schema: () => z.enum(choices),
  expected: `one of ${choices.join(', ')}`,
  fromText: (value) => value.trim().toLowerCase(),
});

const keyName: Kind<string> = {
  schema: () => z.string().check(z.regex(/^(none|(ctrl|alt)-(space|[a-z])( (ctrl-)?[a-z])?)$/)),
  expected: 'a key such as "ctrl-space", "alt-d" or "ctrl-x ctrl-d", or "none"',
  fromText: (value) => value.trim().toLowerCase(),
};

export type UserRules = Partial<Record<'block' | 'raise' | 'trust', string[]>>;

const rules: Kind<UserRules> = {
  schema: () => {
    const list = z.optional(z.array(z.string().check(z.regex(/\S/))));
    return z.strictObject({ block: list, raise: list, trust: list });
  },
  expected: 'an object with the lists "block", "raise" and "trust", such as {"block": ["terraform destroy"]}',
  fromText: (value) => JSON.parse(value),
};

/** Only a profile can name a program. */
export const ENGINES = PROVIDER_NAMES.filter((name) => name !== 'program');
export type ProviderName = (typeof PROVIDER_NAMES)[number];

export interface Profile {
  provider: ProviderName;
  endpoint?: string | undefined;
  model?: string | undefined;
  /** The variable that holds its key, or a command that prints the key. */
  key_env?: string | undefined;
  key_command?: string | undefined;
  /** The program that is its model: a coding agent by name, or a command. */
  agent?: string | undefined;
  command?: string | undefined;
}

/** Without a colon or a dot, it cannot be a name from Drift's catalog or a file. */
export const PROFILE_NAME = /^(?!default$)[a-z][\w-]*$/i;

const profiles: Kind<Record<string, Profile>> = {
  schema: () => {
    const maybe = z.optional(z.string());
    const provider = z.enum(PROVIDER_NAMES);
    const profile = z.strictObject({
      provider,
      endpoint: maybe,
      model: maybe,
      key_env: maybe,
      key_command: maybe,
      agent: maybe,
      command: maybe,
    });
    return z.record(z.string().check(z.regex(PROFILE_NAME)), profile);
  },
  expected:
    'an object such as {"work": {"provider": "openai", "endpoint": "https://example.com/v1", "model": "big", "key_env": "WORK_KEY"}}, whose names have only letters, digits and dashes',
  fromText: (value) => JSON.parse(value),
};

export const TOOL_NAMES = [
  'read_file',
  'write_file',
  'edit_file',
  'list',
  'glob',
  'grep',
  'shell',
  'ask_user',
  'load_skill',
  'delegate',
  'update_board',
  'remember',
] as const;
const POLICIES = ['safe', 'auto', 'ask', 'disabled'] as const;
export type ToolName = (typeof TOOL_NAMES)[number];

export type ToolPolicy = (typeof POLICIES)[number];

const policies: Kind<Record<string, ToolPolicy | undefined>> = {
  schema: () =>
    z.record(z.string().check(z.regex(new RegExp(`^(${TOOL_NAMES.join('|')}|mcp__[\\w-]+)$`))), z.enum(POLICIES)),
  expected: `an object such as {"shell": "ask"}, which gives any of ${TOOL_NAMES.join(', ')}, mcp__SERVER or mcp__SERVER__TOOL one of ${POLICIES.join(', ')}`,
  fromText: (value) => JSON.parse(value),
};

/** Each entry is checked when a chat starts it, so that a wrong one stops nothing else. */
const servers: Kind<Record<string, unknown>> = {
  schema: () => z.record(z.string(), z.unknown()),
  expected: 'an object such as {"docs": {"command": "npx", "args": ["-y", "some-server"]}}',
  fromText: (value) => JSON.parse(value),
};

const setting = <T>(kind: Kind<T>, fallback: NoInfer<T>, about: string, env?: string): Setting<T> => ({
  ...kind,
  fallback,
  about,
  env,
});

export const SETTINGS = {
  provider: setting(oneOf('auto', ...ENGINES), 'auto', 'The engine', 'DRIFT_PROVIDER'),
  endpoint: setting(text, '', 'The address of the model server', 'DRIFT_ENDPOINT'),
  model: setting(text, '', "The model's name, or the path of a GGUF file", 'DRIFT_MODEL'),
  api_key: setting(text, '', 'Sent to the server as a Bearer token', 'DRIFT_API_KEY'),
  endpoint_provider: setting(
    oneOf('auto', 'ollama', 'openai'),
    'auto',
    'The one engine that endpoint and api_key are for',
  ),
  profiles: setting(profiles, {}, 'Other models, each under a name'),
  profile: setting(text, '', 'The profile in use', 'DRIFT_PROFILE'),
  stronger: setting(text, '', 'The profile that one key asks about a shown plan'),
  local_only: setting(toggle, false, 'Refuse every model that is not on this machine', 'DRIFT_LOCAL_ONLY'),
  share_output: setting(toggle, false, "Let a remote model see the terminal's last output"),
  wait_seconds: setting(number(0.1, 86_400), 120, 'How long a model may be silent; five times that in a chat'),
  ollama_url: setting(text, '', 'Where to look for Ollama, after OLLAMA_ENDPOINT and OLLAMA_HOST'),
  temperature: setting(number(0, 2), 0, 'Sampling temperature'),
  top_p: setting(number(0, 1), 0.9, 'Nucleus sampling'),
  reply_format: setting(oneOf('auto', 'json', 'text'), 'auto', 'How the model answers', 'DRIFT_REPLY_FORMAT'),
  instructions: setting(text, '', 'Standing instructions for the model, such as "prefer rg and fd"'),
  memory: setting(toggle, true, 'Recall earlier requests', 'DRIFT_MEMORY'),
  attempts: setting(number(1, 10), 4, 'Most answers asked for when the first is doubtful', 'DRIFT_ATTEMPTS'),
  trial: setting(
    oneOf('auto', 'always', 'never'),
    'auto',
    "Try the model's answer before it is offered; auto is for small models",
    'DRIFT_TRIAL',
  ),
  skip: setting(
    text,
    '',
    'Parts of the planner to leave out, for measuring: checks, mends, recipes, samples, manual, chances',
    'DRIFT_SKIP',
  ),
  keep_warm_minutes: setting(number(0.01, 1440), 15, 'How long an idle model stays in memory'),
  timeout: setting(
    number(0, 2_000_000) as Kind<number | undefined>,
    undefined,
    'Seconds a command may run, or 0 for no limit. Unset, it is 300 where there is no terminal',
    'DRIFT_TIMEOUT',
  ),
  dry_run: setting(toggle, false, 'Show plans and run nothing', 'DRIFT_DRY_RUN'),
  trace_dir: setting(text, '', 'A folder for traces of requests and replies', 'DRIFT_TRACE_DIR'),
  max_history: setting(number(1, 1_000_000_000), 20, 'Rows that `drift history` shows'),
  rules: setting(rules, {}, 'Commands to block, raise to high risk, or trust'),
  key: setting(keyName, 'ctrl-space', 'The key that asks Drift from your command line', 'DRIFT_KEY'),
  second_key: setting(keyName, 'ctrl-g', 'A second key that does the same'),
  guard: setting(toggle, false, 'Save files for undo before a line that you type can lose them'),
  guard_unknown: setting(toggle, true, 'Let that guard save the project before a script, a build or a function too'),
  rehearse: setting(toggle, true, 'Try a command in a sandbox for its preview', 'DRIFT_REHEARSE'),
  show_output: setting(
    toggle,
    true,
    'Run a command that is proved to only read, to show its output before you accept it',
    'DRIFT_SHOW_OUTPUT',
  ),
  auto_snapshot: setting(toggle, true, 'Save files for undo before a run'),
  snapshot_max_mb: setting(number(0, 10_000_000), 2000, 'Most data saved for one run'),
  snapshot_max_files: setting(number(1, 10_000_000), 150_000, 'Most files saved for one run'),
  store_max_mb: setting(number(0, 10_000_000), 5000, 'Size cap of the undo store'),
  store_max_days: setting(number(0, 36_500), 30, 'Age cap of the undo store'),
  long_run_seconds: setting(number(0, 1_000_000), 120, 'After this long, unpredicted changes may be your own'),
  tools: setting(policies, {}, "Each chat tool's policy: safe, auto, ask or disabled"),
  tool_calls: setting(oneOf('auto', 'native', 'text', 'fences'), 'auto', 'How the model calls tools in a chat'),
  chat_auto: setting(toggle, false, 'Let a chat do unasked what stays in the project and can be undone in full'),
  mcpServers: setting(servers, {}, 'MCP servers whose tools a chat can use'),
  max_steps: setting(number(1, 1000), 25, "Most of the model's replies in one turn of a chat"),
  context_tokens: setting(number(0, 10_000_000), 0, "The model's window in a chat; 0 asks the engine"),
  web_idle_minutes: setting(number(0.01, 1440), 30, 'How long `drift web` lives unused'),
  mcp_risk: setting(oneOf('low', 'medium', 'high'), 'medium', 'The highest risk that `drift mcp` runs'),
  mcp_without_undo: setting(toggle, false, 'Let `drift mcp` run what is not fully known or cannot be undone in full'),
};

export type SettingKey = keyof typeof SETTINGS;
export type Settings = { [Key in SettingKey]: (typeof SETTINGS)[Key]['fallback'] };
