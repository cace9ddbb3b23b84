#!/usr/bin/env bash
# What loading the widget adds to a shell's start. Usage: bench/shell-load.sh   It needs hyperfine.
set -eu
drift=$(dirname "$0")/../dist/drift.cjs
HOME=$(mktemp -d)
trap 'rm -rf "$HOME"' EXIT
node "$drift" setup bash --no-model >/dev/null
for shell in 'zsh -f' 'bash --norc' 'fish --no-config'; do
  # A real interactive shell starts its line editor whether Drift is there or not.
  case $shell in zsh*) editor='bindkey a' ;; bash*) editor='bind -q set-mark' ;; *) editor=true ;; esac
  hyperfine -N --warmup 5 --runs 200 --style none --export-csv "$HOME/times" "$shell -ic '$editor'" "$shell -ic 'source $HOME/.drift/drift.${shell%% *}'"
  awk -F, -v name="${shell%% *}" '$4 + 0 > 0 { median[++n] = $4 } END { printf "%s: %.1f ms\n", name, (median[2] - median[1]) * 1000 }' "$HOME/times"
done
