# Drift's guard for typed lines in zsh. `drift init zsh` prints it below the widget, and below what it needs:
# __drift_within, __drift_watched, __drift_quiet and __drift_quiet_functions (see src/programs/guard/watch-list.ts).

typeset -g __drift_saving=${__drift_saving-} __drift_note=${__drift_note-} __drift_last_word=
typeset -ga __drift_followed __drift_parameters
typeset -g __drift_sets_parameters=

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

# Whether a command in the text starts with words that are not known to be quiet. It takes the functions that led there too.
function __drift_runs_unknown {
  emulate -L zsh -o extended_glob
  local part program body followed=${2:-$__drift_quiet_functions} text=${1//(\'[^\']#\'|\"[^\"\(\`]#\")/_}
  # A command can follow a pattern of `case`, and an assignment's `$(…)`.
  [[ $text == *(case[[:space:]]|'=$(')* ]] && text=${text//\)/;}
  for part in ${(f)${${${text//([\<\>]\&|\&\>)/\>}//\)/ }//[\;\|\&\(\`]/$'\n'}}; do
    set -- ${=part}
    while [[ $1 == ([A-Za-z_]*=*|if|then|else|elif|fi|do|done|while|until|!|\{|\}|time|esac|noglob|nocorrect) ]]; do
      # A setting in front of a program can make it run other code.
      [[ $1 == *=* && $2 == [^\#]* && $2 != *=* && $__drift_quiet != '|*|'* ]] && return 0
      shift
    done
    [[ $# == 0 || $1 == '#'* ]] && continue
    program=$1
    if [[ $__drift_quiet != '|*|'* && $followed != *" $program "* && -n ${functions[$program]} ]]; then
      body=${functions[$program]//(command|builtin) $program /$program }
      __drift_is_watched "$body" || __drift_runs_unknown "$body" "$followed$program " && return 0
    fi
    [[ $__drift_quiet == *"|$1"(|" $2"|" $2 $3")"|"* ]] && continue
    [[ $1 != git && $__drift_quiet == '|*|'* ]] && continue
    shift
    while [[ $1 == -* ]]; do
      [[ $1 == -[Cc] && $# -gt 1 ]] && shift
      shift
    done
    [[ $__drift_quiet == *"|$program $1|"* || $program$1 == git ]] || return 0
  done
  return 1
}

# Sets DRIFT_FUNCTIONS and DRIFT_DEFINITIONS to the functions that the text names, and to those that they name in turn,
# and DRIFT_BUILTINS to the builtins among the words.
function __drift_find_functions {
  emulate -L zsh
  local text=$1 word
  repeat 3; do
    set -- ${(u)=text//[^A-Za-z0-9_.:-]/ }
    text=
    for word; do
      (( $+builtins[$word] )) && DRIFT_BUILTINS+=" $word"
      (( $+functions[$word] )) && [[ "$DRIFT_FUNCTIONS " != *" $word "* ]] || continue
      DRIFT_FUNCTIONS+=" $word"
      text+=$'\n'"$word() { :"$'\n'$functions[$word]$'\n}'
    done
    (( $#DRIFT_DEFINITIONS + $#text < 30000 )) || return 0
    DRIFT_DEFINITIONS+=$text
  done
}

# Adds a record to DRIFT_LISTS: a name, and its items.
function __drift_tell_list {
  local record=${(pj:\x1f:)@}
  (( $#DRIFT_LISTS + $#record < 30000 )) && DRIFT_LISTS+=$record$'\x1e'
}

# Takes the phase, a detail, the line as it will run, the line as it was typed, and traits. The answer is an action,
# whether Drift drew, and a note for the next prompt.
function __drift_guard_call {
  emulate -L zsh +o aliases
  # A plain name here or in the caller would hide the user's variable of that name.
  local __drift_out __drift_name
  local -a __drift_answer
  __drift_out=$(
    builtin export DRIFT_FUNCTIONS= DRIFT_DEFINITIONS= DRIFT_BUILTINS= DRIFT_LISTS= DRIFT_LAST_WORD=$__drift_last_word
    __drift_find_functions "$3"
    for __drift_name in ${${(s:$:):-$3$DRIFT_DEFINITIONS}#\{}; do
      __drift_name=${__drift_name%%[^A-Za-z0-9_]*}
      [[ $__drift_name == [A-Za-z_]* && $__drift_name != _ && ${parameters[$__drift_name]} == scalar ]] && builtin export $__drift_name
      [[ $__drift_name == [A-Za-z]* && ${parameters[$__drift_name]} == array ]] && __drift_tell_list $__drift_name "${(@P)__drift_name}"
    done
    for __drift_name in ${(k)nameddirs}; do
      [[ $3$DRIFT_DEFINITIONS == *"~$__drift_name"* ]] && __drift_tell_list "~$__drift_name" $nameddirs[$__drift_name]
    done
    # Once the line has moved, these are no longer what it started with.
    [[ $2 == moved ]] || { __drift_tell_list - "$OLDPWD"; __drift_tell_list + $dirstack }
    __drift_tell_list @ "${__drift_parameters[@]}"
    CDPATH=$CDPATH NODE_OPTIONS= DRIFT_LINE=$3 DRIFT_TYPED=$4 DRIFT_TRAITS=$5 DRIFT_TERMINAL=$$ \
      "${__drift_within[@]}" "${__drift_program[@]}" typed $1 zsh $$ $2 2>/dev/null
  )
  __drift_answer=("${(@ps:\x1f:)__drift_out}")
  __drift_saving=$__drift_answer[1]
  __drift_note=$__drift_answer[3]
}

# No hook sees the prompt's own $1, but a scheduled command does. That costs $pipestatus, so it is done only after a line that sets them.
function __drift_forget_parameters {
  emulate -L zsh
  local words=" ${1//[^A-Za-z0-9_.\/-]/ } "
  [[ $words == *' '(set|shift|argv|source|.|eval)' '* ]] && __drift_parameters=()
  [[ $words == *' '(set|shift|argv)' '* ]] && __drift_sets_parameters=yes
  return 0
}

# Takes `$?`, the shell's parameters, and then `$_`, which so both stay as they were.
function __drift_note_parameters {
  emulate -L zsh
  __drift_parameters=("${(@)argv[2,-2]}")
  return $1
}

# zsh gives this hook the line with its aliases and its history expanded.
function __drift_guard {
  __drift_last_word=$_
  __drift_forget_parameters "$3"
  [[ $__drift_state != running ]] && { __drift_is_watched "$3" || __drift_runs_unknown "$3" } || return 0
  local traits __drift_typed=$1
  __drift_find_traits
  __drift_is_private "$1" && __drift_typed=
  __drift_followed=("$3" "$__drift_typed" "$traits")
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
  [[ -z $__drift_sets_parameters ]] || builtin sched +0 "__drift_note_parameters $code \"\$@\" \"\$_\""
  __drift_sets_parameters=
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
