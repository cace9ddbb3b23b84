# shellcheck shell=bash disable=SC2154,SC2016
# Drift's guard for typed lines in bash 4.4 and later. `drift init bash` prints it below the widget, and below what it
# needs: __drift_within, __drift_watched (see src/programs/watch-list.ts) and __drift_quiet.
# As for the widget, a key that accepts a line becomes a macro: first the guard, and then what the guard has decided.

__drift_saving=${__drift_saving-} __drift_note=${__drift_note-} __drift_lines=''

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
    [[ $word == [A-Za-z0-9_.,:-]* ]] || continue
    if [[ -n ${BASH_ALIASES[$word]-} && $seen != *" $word "* && ${#FUNCNAME[@]} -lt 8 ]]; then
      seen="$seen$word "
      text=${BASH_ALIASES[$word]}
      [[ ${text%% *} == "$word" ]] && text=${text#"$word"}
      __drift_quiet='' __drift_is_watched "$program $text ${words[*]:index+1:20}" && return 0
    fi
    # shellcheck disable=SC2053
    for sign in $signs; do [[ $word == $sign ]] && return 0; done
    for sign in ${__drift_watched[$word]-} ${__drift_watched[${word%%.*}.]-} ${__drift_watched[$program $word]-}; do
      case $sign in
        '*') return 0 ;;
        '+') program=$word ;;
        *) signs="$signs $sign" ;;
      esac
    done
  done
  [[ -n $__drift_quiet && ($1 == *[$';|&(`\n']* || $__drift_quiet != *" ${words[0]-cd} "*) ]]
}

__drift_is_private() {
  local - IFS=: pattern
  builtin set -f
  [[ ! -o history || (${HISTCONTROL-} == *ignore[sb]* && $1 == ' '*) ]] && return 0
  # shellcheck disable=SC2053
  for pattern in ${HISTIGNORE-}; do [[ $1 == $pattern ]] && return 0; done
  return 1
}

# Takes the phase, a detail, the line as it will run, and the line as it was typed. The answer is an action, whether
# Drift drew, and a note for the next prompt.
__drift_guard_call() {
  local traits='' out rest=$3 name
  builtin shopt -q interactive_comments || traits="$traits literal-hash"
  if builtin shopt -q dotglob || builtin shopt -q nocaseglob; then traits="$traits unusual-globs"; fi
  out=$(
    while [[ $rest == *'$'* ]]; do
      rest=${rest#*'$'} name=${rest#'{'} name=${name%%[!A-Za-z0-9_]*}
      # shellcheck disable=SC2163
      if [[ $name == [A-Za-z_]* ]]; then builtin export "$name"; fi
    done
    CDPATH=${CDPATH-} NODE_OPTIONS='' DRIFT_LINE=$3 DRIFT_TYPED=$4 DRIFT_TRAITS=$traits DRIFT_ALIASES=${3:+$(builtin alias -p)} \
      DRIFT_TERMINAL="$$" "${__drift_within[@]}" "${__drift_program[@]}" typed "$1" bash "$$" "$2" 2>/dev/null
  ) || true
  IFS=$'\x1f' builtin read -r __drift_saving __drift_drew __drift_note <<<"$out"
}

# Takes what the key did before, and then `$_`, which so stays as it was.
__drift_guard() {
  local number='\#' line=$__drift_lines$READLINE_LINE typed detail=now
  __drift_guard_then "$1"
  __drift_catch_up
  # The number has gone on if a command is running, and reads this line with `read -e`.
  [[ $__drift_state != running && ${__drift_number:-${number@P}} == "${number@P}" ]] || return 0
  typed=$line
  if [[ $- == *H* && ($line == *'!'* || $line == '^'*) ]]; then
    # Unless an entry has just been added, `history -p` takes the last one for its own call, and drops it.
    line=$(builtin history -s -- "$(__drift_history 1)" && builtin history -p -- "$line" 2>/dev/null) || line=$typed
  fi
  if [[ -n $line ]] && __drift_is_watched "$line"; then
    if __drift_is_private "$typed"; then typed=''; else typed=$line; fi
    # bash 4 comes back to the prompt after the first command of several pasted lines.
    if ((BASH_VERSINFO[0] < 5)) && [[ $READLINE_LINE == *$'\n'* ]]; then detail=in-parts; fi
    __drift_guard_call begin "$detail" "$line" "$typed"
    __drift_redraw_prompt
    [[ -n $__drift_saving ]] || __drift_note='Drift did not answer, so that line was not saved for undo.'
    if [[ $__drift_saving == keep ]]; then __drift_guard_then '""'; return 0; fi
  fi
  # The command may go on in another line.
  __drift_lines=$__drift_lines$READLINE_LINE$'\n'
}

__drift_guard_then() {
  [[ $1 == "${__drift_decided-}" ]] || __drift_bind_everywhere "\"\\e[7705~\": $1"
  __drift_decided=$1
  if builtin declare -F __bp_interactive_mode >/dev/null; then __bp_interactive_mode; fi
}

__drift_guard_prompt() {
  local note=$__drift_note
  __drift_lines=''
  if [[ $__drift_saving == saved ]]; then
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
    builtin bind -m "$keymap" -x '"\e[7706~": __drift_guard accept-line "$_"'
    builtin bind -m "$keymap" -x '"\e[7707~": __drift_guard operate-and-get-next "$_"'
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
