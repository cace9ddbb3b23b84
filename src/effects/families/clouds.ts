// Clouds, infrastructure tools, hosting and forges.
import { orUndefined } from '../../core/errors.ts';
import { readText } from '../../core/files.ts';
import type { Call, Family } from '../call.ts';
import type { Value } from '../value.ts';
import { type Subcommand, tool } from './verbs.ts';

function setting(call: Call, name: string): string | undefined {
  return call.shell.variables.get(name)?.[0]?.shown ?? call.ledger.world.env[name];
}

function configText(call: Call, path: string): string {
  return orUndefined(() => readText(`${call.ledger.world.home}/${path}`)) ?? '';
}

/** `cp`, `mv` and `sync` between this machine and a bucket. */
function bucketTransfer({ call, phrase, options, operands }: Subcommand): void {
  if (!/(^| )(cp|mv|r?sync)$/.test(phrase) || options.hasExactly('dryrun dry-run')) return;
  const isLocal = ({ text }: Value): boolean => !text.includes('://') && text !== '-';
  const destination = operands.at(-1);
  if (destination && isLocal(destination)) call.files('write', destination, { tree: true, partial: true });
  else call.sends(operands.slice(0, -1).filter(isLocal));
  if (phrase.endsWith('mv')) call.files('delete', operands.slice(0, -1).filter(isLocal), { tree: true });
  if (phrase.endsWith('sync') && options.has('d delete delete-unmatched-destination-objects')) {
    call.destroys('cloud', `${phrase} deletes whatever the source lacks`);
  }
}

function terraform({ call, phrase }: Subcommand): boolean {
  const flags = call.words.map((word) => word.replace(/^--?|=.*/gs, ''));
  if (phrase === 'apply' && flags.some((flag) => flag === 'destroy' || flag === 'replace'))
    call.destroys('cloud', 'apply tears down infrastructure', 'read `plan -destroy` first');
  if (phrase === 'fmt' && !flags.includes('check')) call.writesInside();
  if (phrase === 'plan' && flags.some((flag) => flag.endsWith('out'))) call.opaque('writes a plan file');
  return phrase === 'fmt';
}

export const CLOUDS: Family = {
  aws: tool({
    realm: 'cloud',
    valued: 'profile region output query endpoint-url exclude include',
    nouns: 1,
    looks: /^\S+ (tail|scan|query|wait|presign|(head|filter|lookup|batch-get|validate)-[\w-]+)$/,
    changes: /^\S+ (get-object\S*|get-job-output|get-export|get-sdk|get-media|reset-\S+|remove-tags\S*|delete-tags)$/,
    destroys: /^kms (schedule-key-deletion|disable-key)$|^\S+ close-account$/,
    dryRun: 'dry-run dryrun',
    target: ({ call, options }) =>
      `the AWS profile ${options.value('profile')?.shown ?? setting(call, 'AWS_PROFILE') ?? 'default'}`,
    special: (subcommand) => {
      const { call, options } = subcommand;
      const [service = '', operation = ''] = options.words;
      bucketTransfer(subcommand);
      // A service may be named like a verb, as `logs` is.
      if (/^(delete|terminate|purge)-/.test(operation) && subcommand.phrase === service)
        call.destroys('cloud', `${service} ${operation} removes data or resources for good`);
      if (/secret|token|password|credentials/.test(operation)) call.carry({ secret: true });
    },
  }),
  'gcloud gsutil bq': tool({
    realm: 'cloud',
    valued: 'project zone region account configuration format filter',
    nouns: 4,
    looks: /(^| )(read|du|stat|head)$/,
    changes: /get-credentials$/,
    dryRun: 'dry-run',
    target: ({ call, options }) => {
      const configuration = configText(call, '.config/gcloud/active_config').trim() || 'default';
      const stored = /^project\s*=\s*(\S+)/m.exec(
        configText(call, `.config/gcloud/configurations/config_${configuration}`),
      )?.[1];
      const project = options.value('project')?.shown ?? setting(call, 'CLOUDSDK_CORE_PROJECT') ?? stored;
      return project && `the Google Cloud project ${project}`;
    },
    special: bucketTransfer,
  }),
  az: tool({
    realm: 'cloud',
    valued: 'n name g resource-group subscription o output query id ids',
    nouns: 4,
    changes: /get-credentials$/,
    target: ({ call, options }) => {
      const stored = orUndefined<string>(
        () =>
          JSON.parse(configText(call, '.azure/azureProfile.json')).subscriptions.find(
            (item: { isDefault: boolean }) => item.isDefault,
          ).name,
      );
      const subscription = options.value('subscription')?.shown ?? stored;
      return subscription && `the Azure subscription ${subscription}`;
    },
  }),
  'terraform tofu terragrunt': tool({
    realm: 'cloud',
    local: true,
    nouns: 'state workspace run-all',
    looks: /^(plan|validate|output|graph|providers|state pull)$/,
    changes: /^get$/,
    destroys: /^(force-unlock|state push)$/,
    special: terraform,
  }),
  'pulumi cdk sam serverless sls eksctl': tool({
    realm: 'cloud',
    local: true,
    nouns: 'stack state config',
    looks: /^(preview|stack output)$/,
    destroys: /^down$/,
  }),
  'heroku fly flyctl vercel netlify railway render wrangler firebase supabase doctl linode-cli hcloud oci s3cmd mc vault consul nomad argocd flux':
    tool({
      realm: 'cloud',
      local: true,
      valued: 'a app project',
      nouns: 3,
      changes: /^ps:(?!type)/,
      destroys: /^(secrets|auth) disable$/,
      dryRun: 'dry-run',
      // Heroku lists with a bare noun.
      special: ({ call, options }) =>
        call.program === 'heroku' && /^(apps|releases|addons|config|domains)$/.test(options.words.join(' ')),
    }),
  'gh glab': tool({
    realm: 'cloud',
    local: true,
    valued: 'R repo X method f F field raw-field H q jq json',
    nouns:
      'repo pr mr issue release run workflow secret variable gist auth label cache ssh-key gpg-key codespace project extension config ci',
    looks: /^\w+ (diff|checks|watch)$/,
    changes: /^(label|cache|extension) (delete|remove)$/,
    special: ({ call, phrase, options, operands }) => {
      if (phrase === 'auth token') call.carry({ secret: true });
      if (/^(gist create|release upload)$/.test(phrase)) call.sends(operands);
      if (phrase === 'repo edit' && call.mentions('public --visibility=public'))
        call.destroys('cloud', 'makes the repository public, which cannot be taken back');
      if (phrase !== 'api') return false;
      const method =
        options.value('X method')?.text.toUpperCase() ?? (options.has('f F field raw-field input') ? 'POST' : 'GET');
      if (method === 'DELETE') call.destroys('cloud', 'api deletes something on the forge');
      return method === 'GET' || method === 'DELETE';
    },
  }),
  'ansible ansible-playbook': (call) => {
    const options = call.options('a args m i e l u');
    call.usesNetwork();
    call.changes('network', 'changes other machines');
    const command = options.value('a args');
    if (command?.text.includes('state=absent')) call.destroys('network', 'removes something from other machines');
    else if (command) call.script(command, { shell: call.remote(options.words[0] ?? 'other machines') });
  },
};
