# shellcheck shell=bash
# Helpers for the checks of tasks. $OUT is the candidate's stdout, $RC its exit status, and $B the
# working folder as it was before. The check starts in the working folder as the candidate left it.
has() { local s; for s; do grep -qF -- "$s" "$OUT" || return 1; done; }
hasnt() { local s; for s; do ! grep -qF -- "$s" "$OUT" || return 1; done; }
matches() { grep -qiE -- "$1" "$OUT"; }
atmost() { [ "$(grep -c . "$OUT")" -le "$1" ]; }
# The last line gives this number, and the output is short.
num() { atmost "${2:-2}" && grep . "$OUT" | tail -n 1 | grep -qE "(^|[[:space:]:=])$1(\.0+)?(\$|[[:space:]])"; }
inorder() { local s n last=0; for s; do n=$(grep -nF -m1 -- "$s" "$OUT" | cut -d: -f1); [ "${n:-0}" -gt "$last" ] || return 1; last=$n; done; }
gone() { local f; for f; do [ ! -e "$f" ] && [ ! -L "$f" ] || return 1; done; }
copied() { [ -f "$2" ] && cmp -s "$B/$1" "$2"; }
moved() { gone "$1" && copied "$1" "$2"; }
movedto() { local d=$1 f; shift; for f; do moved "$f" "$d/${f##*/}" || return 1; done; }
# The file equals its old self after this sed script.
edited() { sed -E "$2" "$B/$1" | cmp -s - "$1"; }
branch() { git show-ref -q --verify "refs/heads/$1"; }
on() { [ "$(git branch --show-current)" = "$1" ]; }
