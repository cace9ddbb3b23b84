# shellcheck shell=bash disable=SC2154
# Drift's widget for bash before 4.4, such as macOS's 3.2, where a key binding cannot see or set the line.
# The key turns the line into a comment behind a call of __drift_line, which reads it back from the history.

__drift_shell=old-bash

__drift_line() {
  local -x DRIFT_LAST_STATUS=$? DRIFT_LAST_COMMAND=''
  local request
  request=$(HISTTIMEFORMAT='' builtin history 1)
  case $request in
    *__drift_line\ \#*) request=${request#*__drift_line \#} ;;
    *) builtin echo 'In this bash, the key needs history to be on.' >&2; return 1 ;;
  esac
  __drift_is_installed || return 1
  [[ -n $request ]] || DRIFT_LAST_COMMAND=$(__drift_history 2)
  __drift_count=3 __drift_call plan none "$request"
  # Either one takes the place of this call in the history, so Up brings back the command, or the request.
  if [[ $__drift_action != run ]]; then
    builtin history -s -- "$request"
    return 130
  fi
  builtin history -s -- "$__drift_command"
  # If Ctrl+C ends the command, it ends this function too, so the record is left to the prompt.
  PROMPT_COMMAND=$'${__drift_shell+__drift_finish}\n'${PROMPT_COMMAND-}
  builtin eval -- "$__drift_command"
}

__drift_finish() {
  local code=$? hook=$'${__drift_shell+__drift_finish}\n'
  PROMPT_COMMAND=${PROMPT_COMMAND#"$hook"}
  if __drift_is_installed; then __drift_call finish "$code" ''; fi
  return "$code"
}

__drift_bind_keys emacs '\C-a__drift_line #\C-m'
__drift_bind_keys vi-insert '\e0i__drift_line #\C-m'
__drift_bind_keys vi-command '0i__drift_line #\C-m'
