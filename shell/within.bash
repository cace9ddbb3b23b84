# shellcheck shell=bash
# Runs Drift for a typed line, and prints its answer. A Drift that is broken, gone or silent for five seconds has none.
# On descriptor 3, Drift first says that it is at work, and may then take as long as the files or the user need.

trap 'printf keep; exit' INT
exec 4< <(exec "$@" 3>&1 </dev/tty >/dev/tty)
drift=$!
if read -r -t 5 -u 4 _; then
  # Until Drift has gone: Node sets the terminal's modes back as it exits, which must not come after the shell's.
  IFS= read -r -d '' -u 4 answer
  printf %s "$answer"
else
  kill -9 "$drift"
fi
