# Drift's widget for fish. `drift init fish` prints it below the settings that it needs:
# __drift_program, __drift_home, and __drift_keys (arguments for `bind`, each starting with "!" if the user chose it).

# Runs Drift on the terminal. Its answer comes on descriptor 3: an action, whether it drew, and a command.
function __drift_call --argument-names phase detail line
    set -lx NODE_OPTIONS
    set -lx DRIFT_LINE $line
    set -lx DRIFT_TERMINAL $fish_pid
    set -lx DRIFT_ALIASES
    set -lx DRIFT_TRAITS
    set -lx DRIFT_RECENT "$(string join \n -- $__drift_recent)"
    if test $phase != finish
        test "$detail" = unasked; or set DRIFT_TRAITS cursor=(commandline --cursor)
        set DRIFT_ALIASES "$(alias)"
    end
    set -g __drift_reply (string split \x1f -- "$($__drift_program widget $phase fish $fish_pid "$detail" 3>&1 </dev/tty >/dev/tty 2>&1)")
    test "$__drift_reply[2]" = drew -a $phase != finish -a "$detail" != unasked; and __drift_repaint $line
end

# fish repaints upwards from where it thinks the cursor is, so it is given blank rows to go back over.
function __drift_repaint --argument-names line
    for row in (fish_prompt 2>/dev/null)[2..] (string split \n -- $line)[2..] (seq (math -s0 (string length -- $line) / $COLUMNS) 2>/dev/null)
        echo
    end
    commandline -f repaint
end

function __drift_is_installed
    test -x $__drift_program[1] -a -e $__drift_program[-1]; and return 0
    if not set -q __drift_gone
        set -g __drift_gone 1
        printf '\n%s\n' 'Drift is no longer installed here, so its keys do nothing.' >&2
        __drift_repaint "$(commandline)"
    end
    return 1
end

# From here until the line is done with, Enter and its kin go through the gate, and Ctrl+U and Ctrl+C let go.
function __drift_arm
    if not set -q __drift_state
        set -l keys \r \n \cu
        string match -q '3.*' $version; or set keys enter ctrl-j ctrl-m ctrl-u
        set -g __drift_restore
        set -g __drift_own
        for line in (bind --user | string match -v '* drift-widget' | string match -v '* __drift_*')
            set -l action (string match -r '\S+$' -- $line)
            string match -qr '^execute$|-f execute\b' -- $action (functions -- $action 2>/dev/null); or continue
            set -a __drift_own $line
            eval (string replace -r '\S+$' __drift_gate -- $line)
        end
        for mode in default insert
            for key in $keys
                set -a __drift_restore "bind -e -M $mode "(string escape -- $key) (bind --user -M $mode $key 2>/dev/null)
                bind -M $mode $key __drift_gate
            end
            bind -M $mode $keys[-1] __drift_clear
        end
    end
    set -g __drift_state $argv[1]
end

function __drift_disarm --on-event fish_cancel
    set -q __drift_state; or return 0
    for line in $__drift_restore $__drift_own
        eval $line
    end
    set -e __drift_state
end

function __drift_clear
    test "$(commandline --cut-at-cursor)" = "$(commandline)"; and __drift_disarm
    commandline -f backward-kill-line
end

# A preexec handler cannot refuse a line, so the check stands in front of the keys that accept one.
function __drift_gate
    set -l line "$(commandline)"
    if test -z "$line"
        __drift_disarm
    else if commandline --is-valid; and __drift_is_installed
        __drift_call begin '' $line
        test "$__drift_reply[1]" = run; or return
        set -g __drift_state running
    end
    commandline -f execute
end

# For a line that has come by a way which the gate does not know. It is checked and saved, but can no longer be stopped.
function __drift_backstop --on-event fish_preexec
    test "$__drift_state" = offered; and __drift_is_installed; or return
    __drift_call begin unasked $argv[1]
    test "$__drift_reply[1]" = run; and set -g __drift_state running
end

function __drift_is_private --argument-names line
    test -n "$fish_private_mode"; and return 0
    set -q fish_history; and test -z "$fish_history"; and return 0
    if functions -q fish_should_add_to_history
        not fish_should_add_to_history $line
    else
        string match -q ' *' -- $line
    end
end

function __drift_finish --on-event fish_postexec
    set -l code $status
    __drift_is_private $argv[1]; or set -g __drift_recent $__drift_recent "=$code "\x1f"$argv[1]"
    set -q __drift_recent[6]; and set -e __drift_recent[1]
    test "$__drift_state" = running; and __drift_is_installed; and __drift_call finish $code ''
    __drift_disarm
end

function drift
    set -lx DRIFT_LAST_STATUS $status
    set -lx DRIFT_RECENT "$(string join \n -- $__drift_recent)"
    set -lx DRIFT_TAKES_LINE "fish $fish_pid"
    if test "$argv[1]" = fix
        set -fx DRIFT_LAST_COMMAND "$history[1]"
        set -fx DRIFT_THIS_COMMAND "$(status current-commandline 2>/dev/null)"
    end
    command drift $argv
    set -l code $status
    set -l line $__drift_home/pending/line-$fish_pid
    if test "$argv[1]" = history -a -s $line
        commandline --replace -- "$(string collect <$line)"
        command rm -f $line
    end
    return $code
end

function drift-widget
    set -lx DRIFT_LAST_STATUS $status
    set -lx DRIFT_LAST_COMMAND
    test -z "$(commandline)"; and set DRIFT_LAST_COMMAND $history[1]
    __drift_is_installed; or return
    __drift_call plan "$__drift_state" "$(commandline)"
    contains -- "$__drift_reply[1]" take run; or return
    commandline --replace -- $__drift_reply[3]
    commandline --cursor (string length -- $__drift_reply[3])
    if test -z "$__drift_reply[3]"
        __drift_disarm
    else if test $__drift_reply[1] = take
        __drift_arm offered
    else
        __drift_arm running
        commandline -f execute
    end
end

# The file is there only while the embedded engine runs, which then reads the new folder's card ahead.
function __drift_tell_folder --on-variable PWD
    status is-interactive; and not status is-command-substitution; or return 0
    test -f $__drift_home/cache/folder -a -w $__drift_home/cache/folder; or return 0
    printf 'fish %s\n' $PWD >$__drift_home/cache/folder
end

function __drift_bind
    set -gx DRIFT_TERMINAL $fish_pid
    set -gx DRIFT_HOOK fish
    for entry in $__drift_keys
        set -l key (string split ' ' -- (string trim -l -c '!' -- $entry))
        for mode in default insert
            if not string match -q '!*' -- $entry; and bind --user -M $mode $key 2>/dev/null | string match -qv '*drift-widget'
                set DRIFT_HOOK "fish taken:$key[-1]"
            else
                bind -M $mode $key drift-widget
            end
        end
    end
end

status is-interactive; and __drift_bind
true
