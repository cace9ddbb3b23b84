// Package managers and build tools.
import type { Call, Family, Rule } from '../call.ts';
import { exists } from '../locate.ts';
import { literal } from '../value.ts';
import { byArguments } from './system.ts';
import { judgeByVerb, type Subcommand, tool } from './verbs.ts';

const VITAL_PACKAGE =
  /^(libc6?|glibc|systemd|coreutils|bash|sudo|apt|dpkg|dnf|yum|python3?|perl|openssh-server|(linux-image|kernel|grub|ubuntu-desktop|base)[\w*.-]*|.*\*.*)$/;

function runsTaskFile(call: Call, name: string): void {
  const path = call.pathOf(literal(name));
  if (path && !call.shell.elsewhere && exists(path)) call.ledger.effects.scripts.push(path);
}

function removesSystemPackages({ call, phrase, options, operands }: Subcommand): boolean {
  if (!/^(remove|purge|erase|del|autoremove|autopurge)$/.test(phrase) || options.hasExactly('s simulate dry-run'))
    return false;
  if (phrase.endsWith('purge') || options.has('purge'))
    call.destroys('packages', 'removes packages with their settings and data');
  else if (operands.some(({ text }) => VITAL_PACKAGE.test(text)))
    call.destroys('packages', 'removes packages that the system needs');
  else call.changes('packages', 'removes packages');
  return true;
}

/** `npm exec`, `uv run` and their like: the inner command counts, and so does whatever is fetched to run it. */
function runsInner({ call, phrase }: Subcommand): boolean {
  const isNode = /^(npm|pnpm|yarn|bun)$/.test(call.program);
  if (isNode && /^(run|run-script|test|t|start|build|lint|dev)$/.test(phrase)) {
    runsTaskFile(call, 'package.json');
    call.opaque("runs a script of the project's, which Drift cannot see into");
    judgeByVerb(call);
    return true;
  }
  if (!/^(exec|dlx|x|run)$/.test(phrase)) return false;
  call.opaque();
  call.run(call.leadingOptions('p package n name with', call.args.slice(call.words.indexOf(phrase) + 1)).operands);
  return true;
}

const projectPackages: Rule = tool({
  realm: 'packages',
  local: true,
  valued: 'prefix C cwd registry w workspace filter',
  nouns: 'config cache env pip tool mod dist-tag toolchain python',
  looks:
    /^(|(pip )?(freeze|check)|root|prefix|bin|ll|la|v|audit|fund|ping|env|cache dir|toolchain|which|current|versions|doc)$/,
  changes: /^((\w+ )?(uninstall|remove|rm|prune|purge|get)|check|doc|version|)$/,
  destroys: /^(yank|env remove|deprecate)$/,
  dryRun: 'dry-run',
  special: (subcommand) => {
    const { call, phrase, options, operands } = subcommand;
    const pipLooks = /^pip/.test(call.program) && phrase === 'check';
    const onlyVersion = phrase === 'version' && operands.length === 0 && call.program !== 'yarn';
    if (pipLooks || onlyVersion || phrase === 'config get' || (call.program === 'go' && phrase === 'doc')) return true;
    const alsoWrites =
      (phrase === 'audit' && (operands.length > 0 || options.has('fix'))) || (phrase === 'env' && options.has('w u'));
    if (alsoWrites || options.hasExactly('log report')) call.opaque('changes packages or settings');
    if (phrase.startsWith('config') && !/(get|list|ls)$/.test(phrase)) {
      const settings = {
        npm: '.npmrc',
        pnpm: '.npmrc',
        yarn: '.yarnrc',
        pip: '.config/pip/pip.conf',
        pip3: '.config/pip/pip.conf',
        conda: '.condarc',
      }[call.program];
      if (settings) call.files('edit', call.inHome(settings));
    }
    return runsInner(subcommand);
  },
});

function buildTool(taskFile: string): Rule {
  return (call) => {
    if (call.args.length === 1 && call.mentions('-v -version')) return;
    runsTaskFile(call, call.options('f file').value('f file')?.text ?? taskFile);
    call.opaque("runs the project's own commands, which Drift cannot see into");
    judgeByVerb(call);
    const output = call.words[call.words.indexOf('-o') + 1] ?? '';
    if (call.mentions('-o') && /\.(c|cc|cpp|h|rs)$/.test(output))
      call.hazard('overwrites-source', 'files', `-o names ${output} as the output, so that source is overwritten.`);
  };
}

export const PACKAGES: Family = {
  'apt apt-get aptitude dnf yum zypper apk snap flatpak port': tool({
    realm: 'packages',
    valued: 'o t',
    looks: /^(policy|depends|rdepends|provides|repolist|check-update|installed|changelog)$/,
    changes: /^(uninstall|history)$/,
    dryRun: 'simulate s dry-run',
    special: removesSystemPackages,
  }),
  brew: tool({
    realm: 'packages',
    nouns: 'services',
    looks: /^(|leaves|deps|uses|doctor|config|desc|services)$/,
    changes: /^(uninstall|remove|rm)$/,
    dryRun: 'dry-run n',
    special: ({ call, options }) =>
      options.has('zap') && call.destroys('packages', "removes an application's data too"),
  }),
  'dpkg rpm': byArguments('packages', 'changes installed packages', {
    looks: /^(-[lLsSpc]( |$)|-q|--(list|listfiles|status|search|get-selections|print-architecture|query)\b)/,
    destroys: [/(^| )(-P|--purge|--force-\w+|--nodeps)\b/, 'removes packages by force, or with their data'],
  }),
  'pacman yay': byArguments('packages', 'changes installed packages', {
    looks: /^(-Q|-S[si]\b)/,
    destroys: [/(^| )-R\w*(dd|c)/, 'removes packages that others need'],
  }),
  'npm pnpm yarn bun pip pipx uv poetry pipenv conda mamba micromamba gem bundle composer cargo go rustup nvm pyenv rbenv asdf dotnet':
    projectPackages,
  'npx bunx uvx': (call) => {
    call.usesNetwork();
    call.opaque('fetches and runs a package');
    const [name, ...args] = call.leadingOptions('p package from').operands;
    if (name) call.run([{ ...name, text: name.text.replace(/(?<=.)@.*/, '') }, ...args]);
  },
  'make gmake': buildTool('Makefile'),
  just: buildTool('justfile'),
  'gradle mvn rake cmake ninja java javac gcc g++ clang cc rustc tsc deno': buildTool(''),
};
