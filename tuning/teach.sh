#!/usr/bin/env bash
# Builds the adapter from the data in this folder. Run it again with the same arguments to resume.
# Usage: tuning/teach.sh [--start ADAPTER.gguf] [--rate RATE] [--draws N] [--replay SHARE] [--seed N] [--count] [FILE]...
#   FILE      scenes and tasks to learn; without any, all of them
#   --draws   how often each task of those files comes, with other names and values each time
#   --replay  the share of all other files that is mixed in, so that the model does not forget them
#   --seed    chooses that share, and the names and values
#   --start   the adapter to go on from, and --rate the highest learning rate
#   --count   only say how many steps the round has
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
work=${DRIFT_TUNING_DIR:-$here/../.cache/tuning}
hub=${HF_ENDPOINT:-https://huggingface.co}/HuggingFaceTB/SmolLM2-1.7B-Instruct/resolve/31b70e2e869a7173562077fd711b654946d38674
export PYTHONDONTWRITEBYTECODE=1
# Memory that goes back to the system after each product costs more than the product.
export MALLOC_MMAP_MAX_=0 MALLOC_TRIM_THRESHOLD_=16000000000
# Threads that wait by spinning starve each other on a busy machine.
export GOMP_SPINCOUNT=3000

lessons=()
options=()
while (($# > 0)); do
  case $1 in
    --draws | --replay | --seed) lessons+=("$1" "${2:?$1 needs a value}") && shift ;;
    --start | --rate) options+=("$1" "${2:?$1 needs a value}") && shift ;;
    --count) options+=("$1") ;;
    -*) sed -n '/^# Usage/,/^[^#]/s/^# //p' "$0" >&2 && exit 2 ;;
    *) lessons+=("$1") ;;
  esac
  shift
done

mkdir -p "$work/model"
if ! cmp -s "$here/requirements.txt" "$work/venv/installed"; then
  python3 -m venv "$work/venv"
  "$work/venv/bin/pip" install --quiet --requirement "$here/requirements.txt"
  cp "$here/requirements.txt" "$work/venv/installed"
fi
for name in config.json tokenizer.json model.safetensors; do
  [ -e "$work/model/$name" ] && continue
  curl --fail --location --continue-at - --output "$work/model/$name.part" "$hub/$name"
  mv "$work/model/$name.part" "$work/model/$name"
done

node "$here/../scripts/ready.mjs"
node "$here/expand.mjs" ${lessons[@]+"${lessons[@]}"} >"$work/lessons.jsonl"
"$work/venv/bin/python" "$here/tune.py" "$work/model" "$work/lessons.jsonl" "$work" ${options[@]+"${options[@]}"}
