# Drift's guard for typed lines in zsh. `drift init zsh` prints it below the widget, and below what it needs:
# __drift_within, __drift_watched (see src/programs/watch-list.ts) and __drift_quiet.

typeset -g __drift_saving=${__drift_saving-} __drift_note=${__drift_note-}

# Whether the text has an overwriting redirect, or words from the list.
function __drift_is_watched {
  emulate -L zsh
  [[ ${${1//>>}//>(\&[0-9-]|( |)\/dev\/null)} == *'>'* ]] && return 0
  local word sign program=
  local -a signs words
  words=(${=1//[\;\|\&\(\)\{\}\`\'\"\\=]/ })
  for word in ${words##*bin/}; do
    for sign in $signs; do [[ $word == ${~sign} ]] && return 0; done
    for sign in ${=__drift_watched[$word]} ${=__drift_watched[${word%%.*}.]} ${=__drift_watched[$program $word]}; do
      case $sign in
        ('*') return 0 ;;
        ('+') program=$word ;;
        (*) signs+=($sign) ;;
      esac
    done
  done
  [[ -n $__drift_quiet && ($1 == *[$';|&(`\n']* || $__drift_quiet != *" $words[1] "*) ]]
}

# Takes the phase, a detail, the line as it will run, the line as it was typed, and traits. The answer is an action,
# whether Drift drew, and a note for the next prompt.
function __drift_guard_call {
  emulate -L zsh +o aliases
  local out name
  local -a answer
  out=$(
    for name in ${${(s:$:)3}#\{}; do
      name=${name%%[^A-Za-z0-9_]*}
      [[ $name == [A-Za-z_]* && ${parameters[$name]} == scalar ]] && builtin export $name
    done
    CDPATH=$CDPATH NODE_OPTIONS= DRIFT_LINE=$3 DRIFT_TYPED=$4 DRIFT_TRAITS=$5 DRIFT_TERMINAL=$$ \
      "${__drift_within[@]}" "${__drift_program[@]}" typed $1 zsh $$ $2 2>/dev/null
  )
  answer=("${(@ps:\x1f:)out}")
  __drift_saving=$answer[1]
  __drift_note=$answer[3]
}

# zsh gives this hook the line with its aliases and its history expanded.
function __drift_guard {
  [[ $__drift_state != running ]] && __drift_is_watched "$3" || return 0
  local traits= typed=$1
  [[ -o glob_dots || -o no_case_glob || -o sh_word_split ]] && traits+=' unusual-globs'
  [[ -o extended_glob ]] && traits+=' extended-globs'
  __drift_is_private "$1" && typed=
  __drift_guard_call begin now "$3" "$typed" "$traits"
  [[ -n $__drift_saving ]] || __drift_note='Drift did not answer, so that line was not saved for undo.'
  # An interrupt is the one way in which this hook can keep a line from running.
  [[ $__drift_saving == keep ]] && builtin kill -INT $$
  return 0
}

function __drift_guard_prompt {
  local code=$? note=$__drift_note
  if [[ $__drift_saving == saved ]]; then
    __drift_saving= __drift_note=
    __drift_guard_call finish $code '' '' ''
    [[ -n $__drift_saving ]] || __drift_note='Drift did not answer, so that line is not recorded yet.'
    note="${note:+$note${__drift_note:+ }}$__drift_note"
  fi
  __drift_saving= __drift_note=
  [[ -n $note ]] || return 0
  [[ -z ${NO_COLOR-} && ${TERM-} != dumb ]] && note=$'\e[2m'$note$'\e[0m'
  builtin print -r -- "$note" >&2
}

if [[ -o interactive ]]; then
  preexec_functions=(${preexec_functions:#__drift_guard} __drift_guard)
  precmd_functions=(__drift_guard_prompt ${precmd_functions:#__drift_guard_prompt})
  export DRIFT_GUARD_IN=zsh
fi
