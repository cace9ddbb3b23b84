# Drift's guard for typed lines in fish. `drift init fish` prints it below the widget, and below what it needs:
# __drift_within, __drift_watched (a pattern made from src/programs/guard/watch-list.ts), __drift_quiet and
# __drift_quiet_functions.

# Whether the text has an overwriting redirect, words from the list, or a command that is not known to be quiet, also
# behind an alias or in a function. It takes the functions that led there too.
function __drift_is_watched --argument-names text
    set -l followed $__drift_quiet_functions $argv[2..]
    set -l plain $text
    for round in 1 2 3
        for name in (string match -ar '(?:^|[;|&(\n])\s*(?:(?:and|or|not|time)\s+)*\K[\w.,:-]+(?=\s|$)' -- $text)
            functions -q -- $name; or continue
            set -l meaning (string replace -rf '^alias \S+?[ =]' '' -- (functions --details --verbose -- $name)[5])
            test -n "$meaning"; and not string match -q -- "*; $meaning *" $text; or continue
            set text "; $meaning ; $text"
            set plain "$(string replace -ar "(?:^|[;|&(\n])\s*\K$(string escape --style=regex -- $name)(?=\s|\$)" (string replace -ar '[$\\\\]' _ -- $meaning)[1] -- $plain)"
        end
        test "$text" = "$before"; and break
        set -f before $text
    end
    string match -qr '(?<!>)>(?!>|&[0-9-]| ?/dev/null)' -- $text; and return 0
    string match -qr $__drift_watched -- " $(string replace -ar '[;|&(){}`\'"\\\\=\s]|\S*bin/' ' ' -- $text) "; and return 0
    set plain "$(string replace -ar '\'[^\']*\'|"[^"(]*"|[<>]&|&>' _ -- $plain)"
    # A setting in front of a program can make it run other code.
    string match -qr '(?:^|[;|&(\n])\s*(?:(?:and|or|not|time|if|while)\s+)*\w+=\S* +[^\s;|&]' -- $plain
    and not string match -qr '^\|\*\|' -- $__drift_quiet; and return 0
    for start in (string match -ar '(?:^|[;|&(\n])\s*(?:(?:and|or|not|time|if|else|while|begin|end|\w+=\S*)(?:\s+|$|(?=;)))*+\K[^\s;|&()#]+(?: +[^\s;|&()]+){0,4}' -- $plain)
        set -l words (string split -n ' ' -- $start)
        if functions -q -- $words[1]; and not contains -- $words[1] $followed; and not __drift_is_fishs_own $words[1]
            and not string match -qr '^\|\*\|' -- $__drift_quiet
            set -l body (functions -- $words[1] | string match -rv '^(#|function )' | string replace -a -- "command $words[1] " "$words[1] ")
            __drift_is_watched "$(string join \n -- $body)" $argv[2..] $words[1]; and return 0
        end
        string match -qr "\|$(string escape --style=regex -- $words[1])(?:$(string escape --style=regex -- " $words[2]" " $words[2] $words[3]" | string join '|'))?\|" -- $__drift_quiet; and continue
        test $words[1] != git; and string match -qr '^\|\*\|' -- $__drift_quiet; and continue
        set start (string replace -r '^(\S+)(?: +-[Cc] +\S+| +-\S*)*+( \S+)?.*' '$1$2' -- $start)
        test $start = git; or string match -qr "\|$(string escape --style=regex -- $start)\|" -- $__drift_quiet; and continue
        functions -q -- $words[1]; and __drift_is_fishs_own $words[1]; or return 0
    end
    return 1
end

function __drift_is_fishs_own --argument-names name
    string match -qr "^(embedded:|$(string escape --style=regex -- $__fish_data_dir)/functions/)" -- (functions --details -- $name)
end

# Prints the user's functions that the text names, and those that they name in turn. Aliases are told apart.
function __drift_functions_in --argument-names text
    set -l found
    for round in 1 2 3
        set -l more
        for name in (string match -ar '\w[\w.:-]*' -- $text)
            contains -- $name $found $more; or not functions -q -- $name; or __drift_is_fishs_own $name; and continue
            string match -q 'alias *' -- (functions --details --verbose -- $name)[5]; or set -a more $name
        end
        set -q more[1]; or break
        set -a found $more
        set text "$(functions -- $more)"
    end
    set -q found[1]; and printf '%s\n' $found
end

# The answer is an action, whether Drift drew, and a note for the next prompt.
function __drift_guard_call --argument-names __drift_phase __drift_detail __drift_line
    set -l __drift_names (__drift_functions_in "$__drift_line")
    set -lx DRIFT_FUNCTIONS "$__drift_names"
    set -lx DRIFT_DEFINITIONS ''
    set -q __drift_names[1]; and set DRIFT_DEFINITIONS "$(functions -- $__drift_names)"
    test (string length -- "$DRIFT_DEFINITIONS") -lt 30000; or set DRIFT_DEFINITIONS ''
    set -lx DRIFT_LISTS ''
    # Once the line has moved, these are no longer what it started with. After `cd -`, the next one goes forward.
    if test $__drift_detail != moved
        set -l __drift_previous $dirprev[-1]
        test "$__fish_cd_direction" = next; and set __drift_previous $dirnext[-1]
        set DRIFT_LISTS "$(string join \x1f -- - $__drift_previous)"\x1e"$(string join \x1f -- + $dirstack)"
    end
    for __drift_name in (string match -ar '\$\K(?!argv)[A-Za-z]\w*' -- "$__drift_line $DRIFT_DEFINITIONS")
        if test (count $$__drift_name) = 1
            set -fx $__drift_name $$__drift_name 2>/dev/null
        else
            set -l __drift_lists $DRIFT_LISTS\x1e"$(string join \x1f -- $__drift_name $$__drift_name)"
            test (string length -- $__drift_lists) -lt 30000; and set DRIFT_LISTS $__drift_lists
            set -fu $__drift_name 2>/dev/null
        end
    end
    set -lx NODE_OPTIONS
    set -lx CDPATH $CDPATH
    set -lx DRIFT_TERMINAL $fish_pid
    set -lx DRIFT_LINE $__drift_line
    set -lx DRIFT_TYPED
    set -lx DRIFT_ALIASES
    set -lx DRIFT_TRAITS
    if test $__drift_phase = begin
        __drift_is_private $__drift_line; or set DRIFT_TYPED $__drift_line
        set DRIFT_ALIASES "$(alias)"
        test $__drift_detail = now; and set DRIFT_TRAITS cursor=(commandline --cursor)
    end
    set -g __drift_answer ''
    test -x $__drift_within[1]; or return
    set __drift_answer (string split \x1f -- "$($__drift_within $__drift_program typed $__drift_phase fish $fish_pid $__drift_detail 2>/dev/null)")
end

function __drift_guard_begin --argument-names detail line
    set -g __drift_judged $line
    __drift_is_watched $line; or return 0
    __drift_guard_call begin $detail $line
    test -n "$__drift_answer[1]"; or set __drift_answer '' '' 'Drift did not answer, so that line was not saved for undo.'
end

# A preexec handler cannot refuse a line, so the guard stands in front of the keys that accept one.
function __drift_guard
    set -l line "$(commandline)"
    if test "$__drift_state" != running; and not commandline --paging-mode; and commandline --is-valid
        __drift_guard_begin now $line
        test "$__drift_answer[2]" = drew; and __drift_repaint $line
        if test "$__drift_answer[1]" = keep
            set -e __drift_answer __drift_judged
            return
        end
    end
    commandline -f execute
end

# For a line that came by another key, or in which an abbreviation was expanded after the guard had seen it.
function __drift_guard_late --on-event fish_preexec
    test "$__drift_state" = running; or test "$argv[1]" = "$__drift_judged"; and return
    test "$(string trim -- "$argv[1]")" = "$(string trim -- "$__drift_judged")"; and return
    __drift_guard_begin unasked $argv[1]
end

function __drift_guard_moved --on-variable PWD
    test "$__drift_answer[1]" = follow; or return
    set -l note $__drift_answer[3]
    __drift_guard_call begin moved $__drift_judged
    set __drift_answer follow '' "$note $__drift_answer[3]"
end

function __drift_guard_prompt --on-event fish_postexec
    set -l code $status
    set -e __drift_judged
    set -q __drift_answer; or return
    set -l notes $__drift_answer[3]
    if contains -- "$__drift_answer[1]" saved follow
        __drift_guard_call finish $code ''
        test -n "$__drift_answer[1]"; or set __drift_answer '' '' 'Drift did not answer, so that line is not recorded yet.'
        set -a notes $__drift_answer[3]
    end
    set -e __drift_answer
    set -l note (string trim -- "$notes")
    test -n "$note"; or return
    test -z "$NO_COLOR" -a "$TERM" != dumb; and set note \e"[2m$note"\e'[0m'
    printf '%s\n' $note >&2
end

# A key that the user has bound stays theirs.
function __drift_guard_start
    set -l keys \r \n
    string match -q '3.*' $version; or set keys enter ctrl-j ctrl-m
    for key in $keys
        bind --user -M default $key &>/dev/null; or bind -M default $key __drift_guard
        bind --user -M insert $key &>/dev/null; or bind -M insert $key __drift_guard
    end
    set -gx DRIFT_GUARD_IN fish
end

status is-interactive; and __drift_guard_start
true
