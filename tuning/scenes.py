"""Reads scene files: a folder's card, and the exchanges that happen there."""

import re
from dataclasses import dataclass


@dataclass
class Scene:
    card: str
    # The user's and the model's messages in turn. The last is the one to learn.
    exchanges: list[list[str]]


def asked(mark: str, words: str, quoted: list[str]) -> str:
    """The user's message, as src/planner/prompt.ts writes it."""
    # Drift does not always know the exit code.
    code = " with exit code 1" * (len(words) % 2)
    request = f"This command failed{code}. Write it correctly: {words}" if mark == "!" else words
    if not quoted:
        return request
    label = "Terminal" if quoted[0].startswith(">") else "Piped input"
    return "\n".join([f"{label}:", '"""', *(line[2:] for line in quoted), '"""', request])


def scenes_in(text: str) -> list[Scene]:
    scenes = []
    for block in re.split(r"^(?=@ )", text, flags=re.M)[1:]:
        scene = Scene(re.split(r"\n[?!] ", block)[0].strip(), [])
        for mark, words, quoted, command in re.findall(r"^([?!+]) (.+)\n((?:[|>].*\n)*)\$ (.+)", block, re.M):
            earlier = scene.exchanges[-1] if mark == "+" else []
            scene.exchanges.append([*earlier, asked(mark, words, quoted.splitlines()), command])
        if len(scene.exchanges) != len(re.findall(r"^\$ ", block, re.M)):
            raise SystemExit(f"A command has no request in the scene {block.splitlines()[0]}.")
        scenes.append(scene)
    return scenes
