# shellcheck shell=bash disable=SC2154
# Drift's widget for bash 4.4 and later.
# A function bound with `bind -x` cannot accept the line. So a key is a macro of two private sequences: the first runs
# the function, which binds the second either to accept-line or to nothing.

__drift_shell=bash
__drift_state=${__drift_state-}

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

# From here until the next prompt, the line is Drift's. Enter and its kin go through the gate, and Ctrl+U lets go.
__drift_arm() {
  if [[ -z $__drift_state ]]; then
    local keymap key kind line
    __drift_saved=()
    for keymap in emacs vi-insert vi-command; do
      for kind in -p -s -X; do
        while IFS= builtin read -r line; do
          case $line in '"\C-'[mjou]'"'*) __drift_saved+=("$keymap" "$kind" "$line") ;; esac
        done < <(builtin bind -m "$keymap" "$kind")
      done
      for key in m j o; do builtin bind -m "$keymap" "\"\\C-$key\": \"\\e[7702~\\e[7700~\""; done
      builtin bind -m "$keymap" '"\C-u": "\e[7703~\e[7704~"'
    done
    # History expansion would change the line after it was checked.
    __drift_options=$-
    builtin set +H
    # First in the list, it sees the exit code before any other hook has spoilt it.
    PROMPT_COMMAND=$'__drift_finish\n'${PROMPT_COMMAND-}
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
  PROMPT_COMMAND=${PROMPT_COMMAND/$'__drift_finish\n'/}
  __drift_state=
}

__drift_disarm_if_empty() {
  [[ -n $READLINE_LINE ]] || __drift_disarm
}

__drift_run_line() {
  # bash 4 runs the prompt hook after the first command of several lines, so there they are made one.
  if ((BASH_VERSINFO[0] < 5)) && [[ $READLINE_LINE == *$'\n'* ]]; then READLINE_LINE="{ $READLINE_LINE"$'\n}'; fi
  __drift_arm running
  __drift_then accept-line
}

# PS0 and the DEBUG trap cannot refuse a line, so the check stands in front of the keys that accept one.
__drift_gate() {
  __drift_then accept-line
  if [[ $__drift_state != offered || -z $READLINE_LINE ]] || ! __drift_is_installed; then return 0; fi
  __drift_call begin none "$READLINE_LINE"
  __drift_redraw_prompt
  if [[ $__drift_action == run ]]; then __drift_run_line; else __drift_then '""'; fi
}

__drift_finish() {
  local code=$?
  if [[ $__drift_state == running ]] && __drift_is_installed; then __drift_call finish "$code" ''; fi
  __drift_disarm
  return "$code"
}

__drift_widget() {
  local -x DRIFT_LAST_STATUS=$? DRIFT_LAST_COMMAND=''
  [[ -n $READLINE_LINE ]] || DRIFT_LAST_COMMAND=$(__drift_history 1)
  __drift_then '""'
  __drift_is_installed || return 0
  __drift_call plan "${__drift_state:-none}" "$READLINE_LINE"
  __drift_redraw_prompt
  [[ $__drift_action == take || $__drift_action == run ]] || return 0
  # bash 4.4 counts the cursor in bytes, so it is put past any end.
  READLINE_LINE=$__drift_command READLINE_POINT=$((${#__drift_command} * 4))
  if [[ $__drift_action == take ]]; then __drift_arm offered; else __drift_run_line; fi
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
}

__drift_bind
