"""Turns task and scene files into lessons, one JSON line each, in a shuffled order."""

import argparse
import json
import random
from pathlib import Path

from scenes import scenes_in
from tasks import scenes_for, tasks_in

# The same words as in src/planner/prompt.ts. A test holds the two together.
SYSTEM = "You turn a request into a bash command. Reply with the command only."


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--part", default="1/1", help="such as 2/3, for a shorter round on a third of the data")
    options = parser.parse_args()
    part, parts = map(int, options.part.split("/"))
    rng = random.Random(options.seed)
    scenes, tasks = [], []
    for path in options.files:
        text = path.read_text(encoding="utf-8-sig")
        found = scenes_in(text)
        scenes += found
        tasks += [] if found else tasks_in(text, rng)
    scenes = scenes[part - 1 :: parts] + scenes_for(tasks[part - 1 :: parts], rng)
    for scene in rng.sample(scenes, len(scenes)):
        print(json.dumps({"system": f"{SYSTEM}\n{scene.card}", "exchanges": scene.exchanges}))


if __name__ == "__main__":
    main()
