# shellcheck shell=bash disable=SC2154
# What both of Drift's widgets for bash use. `drift init bash` prints it below the settings that it needs:
# __drift_program, __drift_home, and __drift_keys (each "SEQUENCE" or, if the user chose it, "!SEQUENCE").

# Sets `traits` to the options that make this shell read a line otherwise than a script would.
__drift_find_traits() {
  traits=''
  builtin shopt -q interactive_comments || traits=' literal-hash'
  if builtin shopt -q dotglob || builtin shopt -q nocaseglob || builtin shopt -q nullglob ||
    [[ -n ${GLOBIGNORE-} || $- == *f* || $- != *B* || ${IFS-} != $' \t\n' ]]; then
    traits="$traits unusual-globs"
  fi
}

# Runs Drift on the terminal. Its answer comes on descriptor 3: an action, whether it drew, and a command.
__drift_call() {
  local traits out
  __drift_find_traits
  # Only inside $(…): after a program in the foreground of a key binding, bash 4.4 can lose the terminal's echo.
  # With signals off, Ctrl+C while Node starts cannot throw the line away.
  out=$(
    modes=$(command stty -g </dev/tty)
    trap 'command stty "$modes" </dev/tty' EXIT
    trap : INT
    command stty -isig </dev/tty
    NODE_OPTIONS='' DRIFT_LINE=$3 DRIFT_TRAITS=$traits DRIFT_ALIASES=$(builtin alias -p) DRIFT_TERMINAL="$$" \
      DRIFT_RECENT=$(__drift_recent) DRIFT_FUNCTIONS=$(builtin compgen -A function -X '_*') "${__drift_program[@]}" widget "$1" "$__drift_shell" "$$" "$2" \
      3>&1 </dev/tty >/dev/tty 2>&1
  ) || true
  __drift_action=${out%%$'\x1f'*}
  out=${out#*$'\x1f'}
  # shellcheck disable=SC2034 # The widgets read these.
  __drift_drew=${out%%$'\x1f'*}
  out=${out#*$'\x1f'}
  # shellcheck disable=SC2034
  __drift_command=${out%$'\x1f'}
}

__drift_is_installed() {
  [[ -x ${__drift_program[0]} && -e ${__drift_program[${#__drift_program[@]} - 1]} ]] && return 0
  [[ -n ${__drift_gone-} ]] || builtin echo 'Drift is no longer installed here, so its keys do nothing.' >&2
  __drift_gone=1
  return 1
}

# Prints the entry of the history that is $1 back, without its number.
__drift_history() {
  local entries later
  entries=$(HISTTIMEFORMAT='' builtin history "$1")
  later=$(HISTTIMEFORMAT='' builtin history $(($1 - 1)))
  entries=${entries%"$later"}
  builtin printf %s "${entries#*[0-9][ *] }"
}

# Prints this shell's last few commands, each with its exit code where that is known.
__drift_recent() {
  local listing number
  listing=$(HISTTIMEFORMAT=$'\x1f' builtin history $((${__drift_count:-2} < 5 ? ${__drift_count:-2} : 5)))
  for number in ${__drift_codes[@]+"${!__drift_codes[@]}"}; do
    listing=${listing/"$number  "$'\x1f'/$number=${__drift_codes[number]} $'\x1f'}
  done
  builtin printf %s "$listing"
}

function drift {
  local code=$? line=$__drift_home/pending/line-$$ last='' this=''
  if [[ ${1-} == fix ]]; then last=$(__drift_history 2) this=$(__drift_history 1); fi
  DRIFT_LAST_STATUS=$code DRIFT_LAST_COMMAND=$last DRIFT_THIS_COMMAND=$this DRIFT_TAKES_LINE="bash $$" \
    DRIFT_RECENT=$(__drift_count=$((${__drift_count:-2} + 1)) __drift_recent) command drift "$@" && code=0 || code=$?
  if [[ ${1-} == history && -s $line ]]; then
    # A command cannot fill bash's next line.
    builtin history -s -- "$(<"$line")"
    builtin echo 'Press Up for that command.' >&2
    command rm -f "$line"
  fi
  return "$code"
}

# Binds each key to a macro in one keymap, unless the user has a macro or a command on it.
__drift_bind_keys() {
  local key bound='' notes=$__drift_home/cache/keys/$(($$ % 32))
  # Through a file, because $(…) would start a process. Listing readline's own functions would take too long,
  # so of those only the usual owner of Ctrl+Space is asked for. Emptying the file first would wait for the disk.
  {
    { builtin bind -m "$1" -s; builtin bind -m "$1" -X; builtin bind -m emacs -q set-mark; builtin printf '\0'; } 1<>"$notes"
    IFS= builtin read -r -d '' bound <"$notes"
  } 2>/dev/null || true
  for key in "${__drift_keys[@]}"; do
    case $'\n'$bound in
      *$'\n'"\"$key\": \"$2\""*) ;;
      *$'\n'"\"$key\""*) DRIFT_HOOK="bash taken:$key"; continue ;;
      *"\"\\C-@\""*) ;;
      *set-mark*) [[ $1$key == 'emacs\C-@' ]] && DRIFT_HOOK="bash taken:$key" && continue ;;
    esac
    builtin bind -m "$1" "\"${key#!}\": \"$2\""
  done
}

export DRIFT_TERMINAL=$$ DRIFT_HOOK=bash
