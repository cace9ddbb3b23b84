# Drift's guard for typed lines in zsh. `drift init zsh` prints it below the widget, and below what it needs:
# __drift_within, __drift_watched and __drift_quiet (see src/programs/watch-list.ts).

typeset -g __drift_saving=${__drift_saving-} __drift_note=${__drift_note-} __drift_last_word=
typeset -ga __drift_followed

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
  return 1
}

# Whether a command in the text starts with words that are not known to be quiet.
function __drift_runs_unknown {
  emulate -L zsh -o extended_glob
  local part program text=${1//(\'[^\']#\'|\"[^\"\(\`]#\")/_}
  for part in ${(f)${${${text//([\<\>]\&|\&\>)/\>}//\)/ }//[\;\|\&\(\`]/$'\n'}}; do
    set -- ${=part}
    while [[ $1 == ([A-Za-z_]*=*|if|then|else|elif|fi|do|done|while|until|!|\{|\}|time|esac|noglob|nocorrect) ]]; do shift; done
    [[ $# == 0 || $1 == '#'* || $__drift_quiet == *"|$1"(|" $2"|" $2 $3")"|"* ]] && continue
    [[ $1 != git && $__drift_quiet == '|*|'* ]] && continue
    program=$1
    shift
    while [[ $1 == -* ]]; do
      [[ $1 == -[Cc] && $# -gt 1 ]] && shift
      shift
    done
    [[ $__drift_quiet == *"|$program $1|"* || $program$1 == git ]] || return 0
  done
  return 1
}

# Sets DRIFT_FUNCTIONS and DRIFT_DEFINITIONS to the functions that the text names, and to those that they name in turn.
function __drift_find_functions {
  emulate -L zsh
  local text=$1 word
  repeat 3; do
    set -- ${(u)=text//[^A-Za-z0-9_.:-]/ }
    text=
    for word; do
      (( $+functions[$word] )) && [[ "$DRIFT_FUNCTIONS " != *" $word "* ]] || continue
      DRIFT_FUNCTIONS+=" $word"
      text+=$'\n'"$word() { :"$'\n'$functions[$word]$'\n}'
    done
    (( $#DRIFT_DEFINITIONS + $#text < 30000 )) || return 0
    DRIFT_DEFINITIONS+=$text
  done
}

# Takes the phase, a detail, the line as it will run, the line as it was typed, and traits. The answer is an action,
# whether Drift drew, and a note for the next prompt.
function __drift_guard_call {
  emulate -L zsh +o aliases
  local out name
  local -a answer
  out=$(
    builtin export DRIFT_FUNCTIONS= DRIFT_DEFINITIONS= DRIFT_LAST_WORD=$__drift_last_word
    __drift_find_functions "$3"
    for name in ${${(s:$:):-$3$DRIFT_DEFINITIONS}#\{}; do
      name=${name%%[^A-Za-z0-9_]*}
      [[ $name == [A-Za-z_]* && $name != _ && ${parameters[$name]} == scalar ]] && builtin export $name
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
  __drift_last_word=$_
  [[ $__drift_state != running ]] && { __drift_is_watched "$3" || __drift_runs_unknown "$3" } || return 0
  local traits typed=$1
  __drift_find_traits
  __drift_is_private "$1" && typed=
  __drift_followed=("$3" "$typed" "$traits")
  __drift_guard_call begin now "${__drift_followed[@]}"
  [[ -n $__drift_saving ]] || __drift_note='Drift did not answer, so that line was not saved for undo.'
  # An interrupt is the one way in which this hook can keep a line from running.
  [[ $__drift_saving == keep ]] && builtin kill -INT $$
  return 0
}

function __drift_guard_moved {
  [[ $__drift_saving == follow ]] || return 0
  local note=$__drift_note
  __drift_guard_call begin moved "${__drift_followed[@]}"
  __drift_saving=follow __drift_note="${note:+$note${__drift_note:+ }}$__drift_note"
}

function __drift_guard_prompt {
  local code=$? note=$__drift_note
  if [[ $__drift_saving == saved || $__drift_saving == follow ]]; then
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
  chpwd_functions=(${chpwd_functions:#__drift_guard_moved} __drift_guard_moved)
  export DRIFT_GUARD_IN=zsh
fi
