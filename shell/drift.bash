# shellcheck shell=bash disable=SC2154,SC2016
# Drift's widget for bash 4.4 and later.
# A function bound with `bind -x` cannot accept the line. So a key is a macro of two private sequences: the first runs
# the function, which binds the second either to accept-line or to nothing.

__drift_shell=bash
__drift_state=${__drift_state-} __drift_number=${__drift_number-} __drift_count=${__drift_count:-0}

__drift_bind_everywhere() {
  local keymap
  for keymap in emacs vi-insert vi-command; do builtin bind -m "$keymap" "$@"; done
}

__drift_then() {
  __drift_bind_everywhere "\"\\e[7700~\": $1"
  # bash-preexec takes a bound function for the user's command, and would then miss the real one.
  if builtin declare -F __bp_interactive_mode >/dev/null; then __bp_interactive_mode; fi
}

# After output below it, bash draws only the last line of its prompt again.
__drift_redraw_prompt() {
  [[ $__drift_drew == drew ]] || return 0
  local prompt=${PS1@P}
  prompt=${prompt//[$'\001\002']/}
  if [[ $prompt == *$'\n'* ]]; then builtin printf '%s\n' "${prompt%$'\n'*}"; fi
}

# From here until the next prompt, the line is Drift's. Each key that accepts it goes through the gate, none takes it
# to an editor that would run it, and Ctrl+U lets go.
__drift_arm() {
  if [[ -z $__drift_state ]]; then
    local keymap key kind line
    __drift_saved=() __drift_taken=()
    for keymap in emacs vi-insert vi-command; do
      for kind in -p -s -X; do
        while IFS= builtin read -r line; do
          case $line in
            '"\e[77'*) continue ;;
            '"\C-'[mjou]'"'*) ;;
            '"'*'": accept-line' | '"'*'": operate-and-get-next') __drift_taken+=("$keymap" "${line%: *}" '"\e[7702~\e[7700~"') ;;
            '"'*'": '*edit-and-execute-command) __drift_taken+=("$keymap" "${line%: *}" '""') ;;
            *) continue ;;
          esac
          __drift_saved+=("$keymap" "$kind" "$line")
        done < <(builtin bind -m "$keymap" "$kind")
      done
      for key in m j o; do __drift_taken+=("$keymap" "\"\\C-$key\"" '"\e[7702~\e[7700~"'); done
      __drift_taken+=("$keymap" '"\C-u"' '"\e[7703~\e[7704~"')
    done
    for ((key = 0; key < ${#__drift_taken[@]}; key += 3)); do
      builtin bind -m "${__drift_taken[key]}" "${__drift_taken[key + 1]}: ${__drift_taken[key + 2]}"
    done
    # History expansion would change the line after it was checked.
    __drift_options=$-
    builtin set +H
    __drift_hook
  fi
  __drift_state=$1
}

__drift_disarm() {
  [[ -n $__drift_state ]] || return 0
  local keymap key index
  for keymap in emacs vi-insert vi-command; do
    for key in m j o u; do builtin bind -m "$keymap" -r "\\C-$key"; done
  done
  for ((index = 0; index < ${#__drift_saved[@]}; index += 3)); do
    if [[ ${__drift_saved[index + 1]} == -X ]]; then
      builtin bind -m "${__drift_saved[index]}" -x "${__drift_saved[index + 2]}"
    else
      builtin bind -m "${__drift_saved[index]}" "${__drift_saved[index + 2]}"
    fi
  done
  if [[ $__drift_options == *H* ]]; then builtin set -H; fi
  __drift_state=
}

__drift_disarm_if_empty() {
  [[ -n $READLINE_LINE ]] || __drift_disarm
}

__drift_run_line() {
  # As one command, several lines are one entry of the history, and bash 4 does not come to the prompt between them.
  if [[ $READLINE_LINE == *$'\n'* && $READLINE_LINE != '{ '*'}' ]]; then READLINE_LINE="{ $READLINE_LINE"$'\n}'; fi
  __drift_arm running
  __drift_then accept-line
}

# PS0 and the DEBUG trap cannot refuse a line, so the check stands in front of the keys that accept one.
__drift_gate() {
  __drift_then accept-line
  __drift_catch_up
  if [[ $__drift_state != offered || -z $READLINE_LINE ]] || ! __drift_is_installed; then return 0; fi
  __drift_call begin none "$READLINE_LINE"
  __drift_redraw_prompt
  if [[ $__drift_action == run ]]; then __drift_run_line; else __drift_then '""'; fi
}

__drift_finish() {
  if [[ $__drift_state == running ]] && __drift_is_installed; then __drift_call finish "$1" ''; fi
  __drift_disarm
}

__drift_prompt() {
  local code=$? number='\#'
  if [[ -n $__drift_number && $__drift_number != "${number@P}" ]]; then
    __drift_count=$((__drift_count + 1))
    # Before bash 5.1, HISTCMD is 1 here.
    if ((HISTCMD > 1)); then __drift_codes[HISTCMD - 1]=$code; fi
    if ((HISTCMD > 7)); then builtin unset '__drift_codes[HISTCMD - 7]'; fi
  fi
  __drift_number=${number@P}
  __drift_finish "$code"
  if [[ -n ${__drift_within-} ]]; then __drift_guard_prompt "$code"; fi
  return "$code"
}

# A shell that inherits PROMPT_COMMAND, but not Drift, finds nothing to run in these words.
__drift_hook() {
  local call='${__drift_shell+__drift_prompt}'
  [[ ${PROMPT_COMMAND[*]-} != *"$call"* ]] || return 0
  if [[ -n ${PROMPT_COMMAND+set} && ${PROMPT_COMMAND@a} == *r* ]]; then
    export DRIFT_HOOK='bash unhooked'
  elif ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 501)) && [[ -z ${PROMPT_COMMAND+set} || ${PROMPT_COMMAND@a} != *x* ]]; then
    # An element of its own outlives a plain assignment, and leaves PIPESTATUS to the other hooks.
    PROMPT_COMMAND[77]=$call
  else
    # shellcheck disable=SC2178,SC2128 # First in the list, it sees the exit code before any other hook has spoilt it.
    PROMPT_COMMAND=$call$'\n'${PROMPT_COMMAND-}
  fi
}

# If a command has replaced PROMPT_COMMAND, what the hook would have done is done before the next line runs.
__drift_catch_up() {
  [[ ${PROMPT_COMMAND[*]-} != *__drift_prompt* ]] || return 0
  __drift_hook
  __drift_number=''
  if [[ $__drift_state == running ]]; then __drift_finish ''; fi
  if [[ -n ${__drift_within-} ]]; then __drift_guard_prompt ''; fi
}

__drift_widget() {
  local -x DRIFT_LAST_STATUS=$? DRIFT_LAST_COMMAND=''
  [[ -n $READLINE_LINE ]] || DRIFT_LAST_COMMAND=$(__drift_history 1)
  __drift_then '""'
  __drift_is_installed || return 0
  __drift_catch_up
  __drift_call plan "${__drift_state:-none}" "$READLINE_LINE"
  __drift_redraw_prompt
  [[ $__drift_action == take || $__drift_action == run ]] || return 0
  # bash 4.4 counts the cursor in bytes, so it is put past any end.
  READLINE_LINE=$__drift_command READLINE_POINT=$((${#__drift_command} * 4))
  if [[ $__drift_action == run ]]; then __drift_run_line; elif [[ -n $READLINE_LINE ]]; then __drift_arm offered; else __drift_disarm; fi
}

__drift_bind() {
  local keymap
  for keymap in emacs vi-insert vi-command; do
    builtin bind -m "$keymap" -x '"\e[7701~": __drift_widget'
    builtin bind -m "$keymap" -x '"\e[7702~": __drift_gate'
    builtin bind -m "$keymap" '"\e[7703~": unix-line-discard'
    builtin bind -m "$keymap" -x '"\e[7704~": __drift_disarm_if_empty'
    __drift_bind_keys "$keymap" '\e[7701~\e[7700~'
  done
  __drift_hook
}

__drift_bind
