# shellcheck shell=bash disable=SC2154,SC2016
# Drift's guard for typed lines in bash 4.4 and later. `drift init bash` prints it below the widget, and below what it
# needs: __drift_within, __drift_watched, __drift_quiet and __drift_quiet_functions (see src/programs/guard/watch-list.ts).
# As for the widget, a key that accepts a line becomes a macro: first the guard, and then what the guard has decided.

__drift_saving=${__drift_saving-} __drift_note=${__drift_note-} __drift_lines='' __drift_wrapped=() __drift_parameters=()

# Whether the text has an overwriting redirect, or words from the list or in an alias that has either.
__drift_is_watched() {
  local - IFS=$' \t\n' text=${1//>>/} word sign signs='' program='' seen=' ' index
  builtin set -f
  text=${text//>&[0-9-]/} text=${text//>\/dev\/null/}
  [[ ${text//> \/dev\/null/} == *'>'* ]] && return 0
  # shellcheck disable=SC2206
  local words=(${1//[;|&\(\)\{\}\`\'\"\\=]/ })
  for ((index = 0; index < ${#words[@]}; index++)); do
    word=${words[index]##*bin/}
    # shellcheck disable=SC2053
    for sign in $signs; do [[ $word == $sign ]] && return 0; done
    [[ $word == [A-Za-z0-9_.,:-]* ]] || continue
    if [[ -n ${BASH_ALIASES[$word]-} && $seen != *" $word "* && ${#FUNCNAME[@]} -lt 8 ]]; then
      seen="$seen$word "
      text=${BASH_ALIASES[$word]}
      [[ ${text%% *} == "$word" ]] && text=${text#"$word"}
      __drift_is_watched "$program $text ${words[*]:index+1:20}" && return 0
    fi
    for sign in ${__drift_watched[$word]-} ${__drift_watched[${word%%.*}.]-} ${__drift_watched[$program $word]-}; do
      case $sign in
        '*') return 0 ;;
        '+') program=$word ;;
        *) signs="$signs $sign" ;;
      esac
    done
  done
  return 1
}

# Whether a command in the text starts with words that are not known to be quiet. It takes the aliases, and the
# functions with `()` after them, that led there too.
__drift_runs_unknown() {
  local - IFS=$'\n' rest=$1 text='' part mark body
  builtin set -f
  while [[ $rest == *[\'\"]* ]]; do
    part=${rest%%[\'\"]*} mark=${rest:${#part}:1} text=$text$part rest=${rest:${#part}+1}
    # It was escaped, or stands in a comment.
    [[ $rest == *"$mark"* ]] || continue
    part=${rest%%"$mark"*} rest=${rest:${#part}+1}
    if [[ $mark$part == \"*[\(\`]* ]]; then text=$text$part; else text=${text}_; fi
  done
  text=$text$rest text=${text//[<>]&/>} text=${text//&>/>}
  # A command can follow a pattern of `case`, an assignment's `$(…)`, and the name of a new function.
  if [[ $text == *case[[:space:]]* || $text == *'=$('* ]]; then text=${text//)/;}; else text=${text//)/ }; fi
  [[ $text == *function[[:space:]]* ]] && text=${text//\{/;}
  mark=${2-}
  for part in ${text//[;|&\(\`]/$IFS}; do
    IFS=$' \t'
    # shellcheck disable=SC2086
    builtin set -- $part
    while [[ ${1-} == [A-Za-z_]*=* || ' if then else elif fi do done while until ! { } time esac ' == *" ${1-.} "* ]]; do
      # A setting in front of a program can make it run other code.
      [[ $1 == *=* && ${2-} == [!#]* && $2 != *=* && $__drift_quiet != '|*|'* ]] && return 0
      shift
    done
    [[ $# -gt 0 && $1 != '#'* ]] || continue
    if [[ -n ${BASH_ALIASES[$1]-} && $mark != *" $1 "* ]]; then
      __drift_runs_unknown "${BASH_ALIASES[$1]} ${*:2}" "$mark $1 " && return 0
      continue
    fi
    part=$1
    if [[ $__drift_quiet != '|*|'* && $__drift_quiet_functions != *" $part "* && $mark != *" $part() "* ]] &&
      builtin declare -F -- "$part" >/dev/null; then
      body=$(builtin declare -f -- "$part") body=${body#*$'\n'} body=${body//command $part /$part } body=${body//builtin $part /$part }
      __drift_is_watched "$body" || __drift_runs_unknown "$body" "$mark $part() " && return 0
    fi
    [[ $__drift_quiet == *"|$part|"* || $__drift_quiet == *"|$part ${2-} ${3-}|"* || $__drift_quiet == *"|$part ${2-}|"* ]] && continue
    [[ $part != git && $__drift_quiet == '|*|'* ]] && continue
    shift
    while [[ ${1-} == -* ]]; do
      [[ $1 == -[Cc] && $# -gt 1 ]] && shift
      shift
    done
    [[ $__drift_quiet == *"|$part ${1-}|"* || $part${1-} == git ]] || return 0
  done
  return 1
}

# Sets DRIFT_FUNCTIONS and DRIFT_DEFINITIONS to the functions that the text names, and to those that they name in turn.
__drift_find_functions() {
  local - IFS=$' \t\n' text=$1 found word
  builtin set -f
  for _ in 1 2 3; do
    found=''
    for word in ${text//[^A-Za-z0-9_.:-]/ }; do
      [[ " $DRIFT_FUNCTIONS $found " == *" $word "* ]] || ! builtin declare -F -- "$word" >/dev/null || found="$found $word"
    done
    [[ -n $found ]] || return 0
    # shellcheck disable=SC2086
    text=$(builtin declare -f -- $found)
    DRIFT_FUNCTIONS=$DRIFT_FUNCTIONS$found
    ((${#DRIFT_DEFINITIONS} + ${#text} < 30000)) || return 0
    DRIFT_DEFINITIONS=$DRIFT_DEFINITIONS$'\n'$text
  done
}

__drift_is_private() {
  local - IFS=: pattern
  builtin set -f
  [[ ! -o history || (${HISTCONTROL-} == *ignore[sb]* && $1 == ' '*) ]] && return 0
  # shellcheck disable=SC2053
  for pattern in ${HISTIGNORE-}; do [[ $1 == $pattern ]] && return 0; done
  return 1
}

# Adds a record to DRIFT_LISTS: a name, and its items.
__drift_tell_list() {
  local IFS=$'\x1f' record
  record="$*"
  if ((${#DRIFT_LISTS} + ${#record} < 30000)); then DRIFT_LISTS=$DRIFT_LISTS$record$'\x1e'; fi
}

# Takes the phase, a detail, the line as it will run, and the line as it was typed. The answer is an action, whether
# Drift drew, and a note for the next prompt.
__drift_guard_call() {
  # A plain name here or in the caller would hide the user's variable of that name.
  local traits __drift_out __drift_rest __drift_name
  __drift_find_traits
  __drift_out=$(
    # shellcheck disable=SC2034 # Drift reads it.
    builtin export DRIFT_FUNCTIONS='' DRIFT_DEFINITIONS='' DRIFT_LISTS='' DRIFT_BUILTINS=fc DRIFT_LAST_WORD=${__drift_last_word-}
    __drift_find_functions "$3"
    # Once the line has moved, these are no longer what it started with.
    if [[ $2 != moved ]]; then
      __drift_tell_list - "${OLDPWD-}"
      __drift_tell_list + "${DIRSTACK[@]:1}"
    fi
    __drift_tell_list @ "${__drift_parameters[@]}"
    __drift_rest=$3$DRIFT_DEFINITIONS
    while [[ $__drift_rest == *'$'* ]]; do
      __drift_rest=${__drift_rest#*'$'} __drift_name=${__drift_rest#'{'} __drift_name=${__drift_name%%[!A-Za-z0-9_]*}
      [[ $__drift_name == [A-Za-z_]?* || $__drift_name == [A-Za-z] ]] || continue
      # shellcheck disable=SC2163
      builtin export "$__drift_name"
      if [[ $__drift_rest == "{${__drift_name}[@]}"* ]]; then
        __drift_items="${__drift_name}[@]"
        __drift_tell_list "$__drift_name" "${!__drift_items}"
      fi
    done
    CDPATH=${CDPATH-} NODE_OPTIONS='' DRIFT_LINE=$3 DRIFT_TYPED=$4 DRIFT_TRAITS=$traits DRIFT_ALIASES=${3:+$(builtin alias -p)} \
      DRIFT_TERMINAL="$$" "${__drift_within[@]}" "${__drift_program[@]}" typed "$1" bash "$$" "$2" 2>/dev/null
  ) || true
  IFS=$'\x1f' builtin read -r __drift_saving __drift_drew __drift_note <<<"$__drift_out"
}

# Takes what the key did before, the shell's parameters, and then `$_`, which so stays as it was.
__drift_guard() {
  local __drift_count_code='\#' __drift_whole=$__drift_lines$READLINE_LINE __drift_typed __drift_detail=now
  __drift_last_word=${!#} __drift_parameters=("${@:2:$#-2}")
  __drift_guard_then "$1"
  __drift_catch_up
  # The number has gone on if a command is running, and reads this line with `read -e`.
  [[ $__drift_state != running && ${__drift_number:-${__drift_count_code@P}} == "${__drift_count_code@P}" ]] || return 0
  __drift_typed=$__drift_whole
  if [[ $- == *H* && ($__drift_whole == *'!'* || $__drift_whole == '^'*) ]]; then
    # Unless an entry has just been added, `history -p` takes the last one for its own call, and drops it.
    __drift_whole=$(builtin history -s -- "$(__drift_history 1)" && builtin history -p -- "$__drift_whole" 2>/dev/null) || __drift_whole=$__drift_typed
  fi
  if [[ -n $__drift_whole ]] && { __drift_is_watched "$__drift_whole" || __drift_runs_unknown "$__drift_whole"; }; then
    if __drift_is_private "$__drift_typed"; then __drift_typed=''; else __drift_typed=$__drift_whole; fi
    # bash 4 comes back to the prompt after the first command of several pasted lines.
    if ((BASH_VERSINFO[0] < 5)) && [[ $READLINE_LINE == *$'\n'* ]]; then __drift_detail=in-parts; fi
    __drift_guard_call begin "$__drift_detail" "$__drift_whole" "$__drift_typed"
    __drift_redraw_prompt
    [[ -n $__drift_saving ]] || __drift_note='Drift did not answer, so that line was not saved for undo.'
    if [[ $__drift_saving == follow ]]; then __drift_follow "$__drift_whole" "$__drift_typed"; fi
    if [[ $__drift_saving == keep ]]; then __drift_guard_then '""'; return 0; fi
  fi
  # The command may go on in another line.
  __drift_lines=$__drift_lines$READLINE_LINE$'\n'
}

# bash has no hook for a change of folder, so until the next prompt each function on the line is wrapped in one.
__drift_follow() {
  local - IFS=$' \t\n' name definition
  builtin set -f
  __drift_followed=("$1" "$2" "$PWD")
  for name in ${1//[^A-Za-z0-9_.:-]/ }; do
    if ! builtin declare -F -- "$name" >/dev/null || builtin declare -F -- "__drift_own_$name" >/dev/null; then continue; fi
    definition=$(builtin declare -f -- "$name")
    __drift_wrapped+=("$name")
    builtin eval "function __drift_own_$definition
      function $name { __drift_own_$name \"\$@\"; __drift_moved \$? \"\${!#}\"; }"
  done
}

__drift_moved() {
  local note=$__drift_note
  if [[ $__drift_saving == follow && $PWD != "${__drift_followed[2]}" ]]; then
    __drift_followed[2]=$PWD
    __drift_guard_call begin moved "${__drift_followed[0]}" "${__drift_followed[1]}"
    __drift_saving=follow __drift_note="${note:+$note${__drift_note:+ }}$__drift_note"
  fi
  return "$1"
}

__drift_unwrap() {
  local name definition
  for name in "${__drift_wrapped[@]}"; do
    definition=$(builtin declare -f -- "__drift_own_$name")
    # The line itself may have defined it anew.
    if [[ $(builtin declare -f -- "$name") == *"__drift_own_$name"* ]]; then builtin eval "function ${definition#__drift_own_}"; fi
    builtin unset -f "__drift_own_$name"
  done
  __drift_wrapped=()
}

__drift_guard_then() {
  [[ $1 == "${__drift_decided-}" ]] || __drift_bind_everywhere "\"\\e[7705~\": $1"
  __drift_decided=$1
  if builtin declare -F __bp_interactive_mode >/dev/null; then __bp_interactive_mode; fi
}

__drift_guard_prompt() {
  local note=$__drift_note
  __drift_lines=''
  __drift_unwrap
  if [[ $__drift_saving == saved || $__drift_saving == follow ]]; then
    __drift_saving=''
    __drift_guard_call finish "${1:-none}" '' ''
    [[ -n $__drift_saving ]] || __drift_note='Drift did not answer, so that line is not recorded yet.'
    note="${note:+$note${__drift_note:+ }}$__drift_note"
  fi
  __drift_saving='' __drift_note=''
  if [[ -n $note && -z ${NO_COLOR-} && ${TERM-} != dumb ]]; then note=$'\e[2m'$note$'\e[0m'; fi
  if [[ -n $note ]]; then builtin printf '%s\n' "$note" >&2; fi
}

# Only keys that still do what readline made them do are taken. A macro of the user's ends in one of those.
__drift_guard_start() {
  local keymap key bound notes=$__drift_home/cache/keys/$(($$ % 32))
  for keymap in emacs vi-insert vi-command; do
    builtin bind -m "$keymap" -x '"\e[7706~": __drift_guard accept-line "$@" "$_"'
    builtin bind -m "$keymap" -x '"\e[7707~": __drift_guard operate-and-get-next "$@" "$_"'
    bound='"\C-j", "\C-m"'
    {
      { builtin bind -m "$keymap" -q accept-line; builtin bind -m "$keymap" -q operate-and-get-next; builtin printf '\0'; } 1<>"$notes" &&
        IFS= builtin read -r -d '' bound <"$notes"
    } 2>/dev/null || true
    for key in j m; do
      if [[ $bound == *"\"\\C-$key\""* ]]; then builtin bind -m "$keymap" "\"\\C-$key\": \"\\e[7706~\\e[7705~\""; fi
    done
    if [[ ${bound#*operate} == *'"\C-o"'* ]]; then builtin bind -m "$keymap" '"\C-o": "\e[7707~\e[7705~"'; fi
  done
  export DRIFT_GUARD_IN=bash
}

__drift_guard_start
