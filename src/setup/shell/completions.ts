import { quote } from '../../effects/shell/quote.ts';
import type { ShellName } from '../../effects/world.ts';
import type { Flag, Grammar } from '../grammar.ts';

const spellings = ({ flags }: Flag): string[] => flags.split(/[, ]+/).filter((word) => word.startsWith('-'));
const flagWords = (verb: Grammar): string => [...verb.flags.flatMap(spellings), '--help'].join(' ');

function bash(verbs: readonly Grammar[], bare: Grammar): string {
  const cases = verbs.map(
    (verb) =>
      `    ${verb.name}) flags='${flagWords(verb)}' words='${verb.words?.join(' ') ?? ''}' names='${verb.namesFrom ?? ''}' ;;`,
  );
  return `__drift_complete() {
  local word=\${COMP_WORDS[COMP_CWORD]} flags='${flagWords(bare)} --version' words= names= name
  case \${COMP_WORDS[1]} in
${cases.join('\n')}
  esac
  if ((COMP_CWORD == 1)); then words='${verbs.map(({ name }) => name).join(' ')}'; fi
  case $word in -*) words=$flags ;; esac
  # shellcheck disable=SC2207 # None of the words holds a blank or a wildcard.
  COMPREPLY=($(compgen -W "$words" -- "$word"))
  [[ -n $names && $word != -* ]] || return 0
  while IFS= read -r name; do
    name=$(printf %q "$name")
    if [[ $name == "$word"* ]]; then COMPREPLY+=("$name"); fi
  done < <(command $names 2>/dev/null; compgen -f -- "$word")
}
complete -o default -F __drift_complete drift
`;
}

function zsh(verbs: readonly Grammar[], bare: Grammar): string {
  const described = (verb: Grammar): string =>
    verb.flags.flatMap((flag) => spellings(flag).map((name) => quote(`${name}:${flag.about}`))).join(' ');
  const cases = verbs.map(
    (verb) =>
      `    (${verb.name}) flags=(${described(verb)}) choices=(${verb.words?.join(' ') ?? ''})${verb.namesFrom ? ` names=(\${(f)"$(command ${verb.namesFrom} 2>/dev/null)"})` : ''} ;;`,
  );
  return `function _drift {
  local -a flags choices names
  flags=(${described(bare)})
  case $words[2] in
${cases.join('\n')}
  esac
  (( CURRENT == 2 )) && choices=(${verbs.map(({ name, about }) => quote(`${name}:${about}`)).join(' ')})
  if [[ $PREFIX == -* ]]; then _describe option flags; else compadd -a names; _describe verb choices || _files; fi
}
if (( \${+functions[compdef]} )); then compdef _drift drift; fi
`;
}

function fish(verbs: readonly Grammar[], bare: Grammar): string {
  const flagRows = (verb: Grammar, condition: string): string[] =>
    verb.flags.map((flag) => {
      const names = spellings(flag).map((name) =>
        name.startsWith('--') ? `-l ${name.slice(2)}` : `-s ${name.slice(1)}`,
      );
      return `complete -c drift -n ${quote(condition)} ${names.join(' ')}${flag.flags.includes('<') ? ' -r' : ''} -d ${quote(flag.about)}`;
    });
  const rows = verbs.flatMap((verb) => [
    `complete -c drift -n __fish_use_subcommand -f -a ${verb.name} -d ${quote(verb.about)}`,
    ...flagRows(verb, `__fish_seen_subcommand_from ${verb.name}`),
    ...(verb.words
      ? [`complete -c drift -n '__fish_seen_subcommand_from ${verb.name}' -f -a '${verb.words.join(' ')}'`]
      : []),
    ...(verb.namesFrom
      ? [`complete -c drift -n '__fish_seen_subcommand_from ${verb.name}' -a '(command ${verb.namesFrom} 2>/dev/null)'`]
      : []),
  ]);
  return `${[...flagRows(bare, '__fish_use_subcommand'), ...rows].join('\n')}\n`;
}

/** The first verb is the one that a bare request means. */
export function completionScript(shell: ShellName, all: readonly Grammar[]): string {
  return { bash, zsh, fish }[shell](
    all.filter(({ hidden }) => !hidden),
    all[0] as Grammar,
  );
}

/** Loads `folder`/drift.SHELL at the first Tab. */
export function completionLoader(shell: ShellName, folder: string): string {
  const file = quote(`${folder}/drift.${shell}`);
  return {
    bash: `__drift_complete() { . ${file} && __drift_complete; }\ncomplete -o default -F __drift_complete drift`,
    zsh: `function _drift { . ${file} && _drift }\nif (( \${+functions[compdef]} )); then compdef _drift drift; fi`,
    fish: `set -ga fish_complete_path ${quote(folder)}`,
  }[shell];
}
