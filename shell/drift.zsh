# Drift's widget for zsh. `drift init zsh` has it read with zsh's own options and without the user's aliases, below the
# settings that it needs: __drift_program, __drift_home, and __drift_keys (each "SEQUENCE" or, if the user chose it,
# "!SEQUENCE"). zsh reads a $(…) again when it runs it, so aliases are turned off there too.

typeset -g __drift_state=${__drift_state-} __drift_histchars=${__drift_histchars-} __drift_action= __drift_command= __drift_typed=
typeset -ga __drift_recent precmd_functions preexec_functions chpwd_functions

# Sets `traits` to the options that make this shell match names otherwise than a script would.
function __drift_find_traits {
  traits=
  [[ -o glob_dots || -o no_case_glob || -o sh_word_split || -o glob_subst || -o null_glob || -o csh_null_glob ||
    -o no_glob || -o ignore_braces || -o brace_ccl || -o glob_star_short ]] && traits+=' unusual-globs'
  [[ -o extended_glob || -o ksh_glob ]] && traits+=' extended-globs'
}

# Runs Drift on the terminal. Its answer comes on descriptor 3: an action, whether it drew, and a command.
function __drift_call {
  local traits out
  __drift_find_traits
  [[ -o interactive_comments ]] || traits+=' literal-hash'
  emulate -L zsh +o aliases
  local -a reply
  # Without a trap, Ctrl+C while Node starts would throw the line away.
  trap : INT
  out=$(NODE_OPTIONS= DRIFT_LINE=${3-${BUFFER-}} DRIFT_TRAITS=$traits DRIFT_ALIASES=$(builtin alias -L) DRIFT_RECENT=${(F)__drift_recent} \
    DRIFT_FUNCTIONS=${(k)functions:#_*} DRIFT_TERMINAL=$$ "${__drift_program[@]}" widget "$1" zsh $$ "${2-}" 3>&1 </dev/tty >/dev/tty 2>&1)
  reply=("${(@ps:\x1f:)out}")
  __drift_action=$reply[1] __drift_command=$reply[3]
  [[ $reply[2] == drew ]] && builtin zle && builtin zle -I
  return 0
}

function __drift_is_installed {
  emulate -L zsh
  [[ -x $__drift_program[1] && -e $__drift_program[-1] ]] && return 0
  [[ -z $__drift_gone ]] && builtin zle && builtin zle -M 'Drift is no longer installed here, so its keys do nothing.'
  typeset -g __drift_gone=1
  return 1
}

# From here until the next prompt, the line is Drift's.
function __drift_arm {
  emulate -L zsh
  if [[ -z $__drift_state ]]; then
    # History expansion would change the line after it was checked.
    __drift_histchars=$histchars
    histchars=$'\x01\x02'${histchars[3]}
    __drift_hook
    local name
    for name in accept-line accept-and-hold accept-line-and-down-history accept-and-infer-next-history; do
      # Wrapping late, and once, leaves plugins outside or inside as they were loaded.
      (( ${+widgets[__drift-earlier-$name]} )) && continue
      builtin zle -A $name __drift-earlier-$name
      functions[__drift_gate_$name]="__drift_gate '$name'"
      builtin zle -N $name __drift_gate_$name
    done
    builtin autoload -Uz add-zle-hook-widget
    add-zle-hook-widget line-pre-redraw __drift_watch
  fi
  __drift_state=$1
}

function __drift_disarm {
  [[ -n $__drift_state ]] && histchars=$__drift_histchars
  __drift_state=
}

function __drift_watch {
  [[ $__drift_state == offered && -z $BUFFER ]] && __drift_disarm
  return 0
}

# In front of the keys that accept a line, so that one which is turned down stays in the editor.
function __drift_gate {
  if [[ $__drift_state == offered && -n $BUFFER ]] && __drift_is_installed; then
    CURSOR=${#BUFFER}
    POSTDISPLAY=
    builtin zle -R
    __drift_call begin
    [[ $__drift_action == run ]] || return 0
    __drift_state=running
  fi
  builtin zle "__drift-earlier-$1"
}

function __drift_is_private {
  [[ -o hist_ignore_space && ($1 == ' '* || ${aliases[${1%% *}]-} == ' '*) ]] || [[ -n ${HISTORY_IGNORE-} && $1 == ${~HISTORY_IGNORE} ]]
}

# A widget of the user's can go round the gate. An interrupt is the one way in which this hook can stop its line.
function __drift_preexec {
  __drift_is_private "$1" || __drift_typed=$1
  [[ $__drift_state == offered ]] && __drift_is_installed || return 0
  __drift_call begin late "${1:-$3}"
  [[ $__drift_action == run ]] && __drift_state=running && return 0
  __drift_state=refused __drift_typed=
  builtin print -rz -- "${1:-$3}"
  builtin kill -INT $$
}

function __drift_prompt {
  local code=$?
  emulate -L zsh
  [[ -z $__drift_typed ]] || __drift_recent+=("=$code "$'\x1f'$__drift_typed)
  (( $#__drift_recent < 6 )) || shift __drift_recent
  __drift_typed=
  [[ $__drift_state == refused ]] && __drift_state=offered && return 0
  [[ $__drift_state == running ]] && __drift_is_installed && __drift_call finish $code
  __drift_disarm
  return 0
}

function __drift_hook {
  emulate -L zsh
  precmd_functions=(__drift_prompt ${precmd_functions:#__drift_prompt})
  preexec_functions=(__drift_preexec ${preexec_functions:#__drift_preexec})
}

function drift {
  local code=$? line=$__drift_home/pending/line-$$ last= this=
  emulate -L zsh +o aliases
  [[ $1 == fix ]] && last=$history[$((HISTCMD - 1))] this=$history[$HISTCMD]
  DRIFT_LAST_STATUS=$code DRIFT_LAST_COMMAND=$last DRIFT_THIS_COMMAND=$this DRIFT_RECENT=${(F)__drift_recent} \
    DRIFT_TAKES_LINE="zsh $$" command drift "$@"
  code=$?
  [[ $1 == history && -s $line ]] && builtin print -rz -- "$(<$line)" && command rm -f $line
  return $code
}

function drift-widget {
  local -x DRIFT_LAST_STATUS=$? DRIFT_LAST_COMMAND=
  [[ -z $BUFFER ]] && DRIFT_LAST_COMMAND=${history[$((HISTCMD - 1))]-}
  __drift_is_installed || return 0
  local cursor=$CURSOR
  CURSOR=${#BUFFER}
  POSTDISPLAY=
  builtin zle -R
  __drift_call plan "$__drift_state"
  case $__drift_action in
    (take|run) BUFFER=$__drift_command; CURSOR=${#BUFFER} ;;
    (*) CURSOR=$cursor; return 0 ;;
  esac
  if [[ $__drift_action == run ]]; then
    __drift_arm running
    builtin zle accept-line
  elif [[ -n $BUFFER ]]; then
    __drift_arm offered
  fi
}

# The file is there only while the embedded engine runs, which then reads the new folder's card ahead.
function __drift_tell_folder {
  emulate -L zsh
  local note=$__drift_home/cache/folder
  [[ $ZSH_SUBSHELL == 0 && -f $note && -w $note ]] && builtin print -r -- "zsh $PWD" >|$note
  return 0
}

function __drift_bind {
  chpwd_functions=(${chpwd_functions:#__drift_tell_folder} __drift_tell_folder)
  __drift_hook
  local key keymap taken= notes=$__drift_home/cache/keys/$(( $$ % 32 ))
  local -a bound
  builtin zle -N drift-widget
  # Through a file, because $(bindkey) would start a process.
  {
    for key in $__drift_keys; do for keymap in emacs viins vicmd; do builtin bindkey -M $keymap -- ${key#!}; done; done >|$notes
    IFS=$'\n' builtin read -r -d '' -A bound <$notes
  } 2>/dev/null
  for key in $__drift_keys; do
    for keymap in emacs viins vicmd; do
      if [[ $key == '!'* || ${bound[1]##* } == (|undefined-key|self-insert|set-mark-command|send-break|list-expand|drift-widget) ]]; then
        builtin bindkey -M $keymap -- ${key#!} drift-widget
      else
        taken=$key
      fi
      bound[1]=()
    done
  done
  export DRIFT_TERMINAL=$$ DRIFT_HOOK="zsh${taken:+ taken:$taken}"
}

if [[ -o interactive && -o zle ]]; then __drift_bind; fi
