#!/bin/sh
# Installs or upgrades Drift for this user, from this checkout. Arguments go to `drift setup`.
set -eu

fail() {
  echo "install.sh: $1" >&2
  exit 1
}

here=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd)
[ -f "$here/scripts/ready.mjs" ] || fail "Run this from a clone of Drift's repository."
unset NODE_OPTIONS
command -v node >/dev/null 2>&1 || fail 'Node was not found. Install version 20 or later (https://nodejs.org), then run this again.'
node -e 'process.exit(parseInt(process.versions.node) < 20 ? 1 : 0)' ||
  fail "Drift needs Node 20 or later, and this is $(node --version). Switch to a newer one for the install; afterwards any will do."

node "$here/scripts/ready.mjs"
exec node "$here/dist/drift.cjs" setup "$@"
