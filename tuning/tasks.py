"""Reads task files, and puts their tasks into made-up folders, so that the model learns to find names on a card."""

import random
import re
import shlex
from dataclasses import dataclass, field
from typing import Any

from scenes import Scene
from slots import FOLDERS, POOLS, ROOTS, STEMS, Values, shown

TASKS_IN_A_FOLDER, MOST_SHAPES = 12, 4
# How often a file is left off the card and told as a fact, as happens in a large folder.
OFF_THE_CARD = 0.25
# How often a fact names a file that only shares a word with the request.
MISLEADING = 0.12
GIT_STATES = ["2 modified", "1 staged, 3 modified", "1 modified, 2 untracked", "4 modified, 1 untracked, 1 stash"]


@dataclass
class Task:
    command: str
    wording: str
    facts: list[str]

    def claims(self) -> set[str]:
        """What two tasks of one folder would contradict each other about."""
        heads = (re.split(r":| has ", fact)[0] for fact in self.facts)
        return {head for head in heads if head not in ("git", "files", "<base>")}


def tasks_in(text: str, rng: random.Random) -> list[Task]:
    """The wordings of one command stand together, in a random order."""
    tasks = []
    for command, *lines in map(str.splitlines, re.split(r"^\$ ", text, flags=re.M)[1:]):
        wordings = [line.strip().split(" || ") for line in lines if line.strip() and not line.startswith("#")]
        tasks += [Task(command.strip(), wording, facts) for wording, *facts in rng.sample(wordings, len(wordings))]
    return tasks


def is_near(path: str) -> bool:
    return not path.startswith(("/", "~", ".."))


def listing(tree: dict[str, Any]) -> str:
    files = sorted((name for name in tree if not tree[name] and name), key=lambda name: (name.split(".")[-1], name))
    folders = [(name, listing(tree[name])) for name in sorted(tree) if tree[name]]
    return ", ".join([*map(shown, files), *(f"{shown(name)}/" + (inner and f"{{{inner}}}") for name, inner in folders)])


@dataclass
class Folder:
    rng: random.Random
    stems: list[str]
    paths: set[str] = field(default_factory=set)
    shapes: list[str] = field(default_factory=list)
    branches: set[str] = field(default_factory=set)
    scripts: str = ""
    has_git: bool = False
    claimed: set[str] = field(default_factory=set)
    exchanges: list[list[str]] = field(default_factory=list)

    def add(self, task: Task) -> None:
        # A name with a blank is quoted, which only works where the slot is a whole word of the command.
        slots = [word for word in task.command.split() if "<file" in word]
        is_plain = all(re.fullmatch(r"<file\d?(:[\w.]+)?>[;)]?", word) for word in slots) and '"' not in task.command
        values = Values(self.rng, self.stems, is_plain and "<said" in task.wording)
        command, lines = values.fill(task.command), [values.fill(task.wording)]
        described = [values.get("file", index) for index in re.findall(r"<said(\d?)>", task.wording)]
        files = [path for slot, path in values.known.items() if slot.startswith("file")]
        off = [path for path in described if not is_near(path) or self.rng.random() < OFF_THE_CARD]
        if off:
            lines.append(f"(files: {', '.join(map(shown, off))})")
        elif self.rng.random() < MISLEADING and (
            words := re.findall(r"\b[a-z]{4,}\b", re.sub("<.*?>", "", task.wording))
        ):
            lines.append(f"(files: {values.folder()}/{self.rng.choice(words)}.{self.rng.choice(POOLS['ext'])})")
        self.paths.update(path for path in files if is_near(path) and path not in off)
        self.paths.update(f"{path}/" for slot, path in values.known.items() if slot.startswith("dir") and is_near(path))
        self.has_git |= command.startswith("git ")
        self.claimed |= task.claims()
        for fact in task.facts:
            lines += self.learn(fact, values)
        self.exchanges.append(["\n".join(lines), command])

    def learn(self, fact: str, values: Values) -> list[str]:
        """Puts a fact on the card, or returns it as a line for the request."""
        label, _, rest = values.fill(fact).partition(": ")
        if label == "files":
            named = [path.rstrip(",") for path in shlex.split(rest)]
            for path in filter(is_near, named):
                self.paths.update(path.replace("*", stem) for stem in self.rng.sample(["a1", "b2", "k7", "x3"], 2))
            far = [shown(path) for path in named if not is_near(path)]
            return [f"(files: {', '.join(far)})"] if far else []
        if label in ("git", "branches"):
            self.has_git = True
            self.branches.update(rest.split(", ") if label == "branches" else [])
        elif label == "project scripts":
            self.scripts = rest
        else:
            name, _, shape = values.fill(fact).replace("<columns>", values.columns()).partition(" has ")
            path = values.known["file"] if name == "<base>" else name
            if not re.match(r"columns |[{\[]", shape):
                shape = "columns " + " ".join(f"{place}={head}" for place, head in enumerate(shape.split(", "), 1))
            if name != "<base>":
                self.paths.add(path)
            if path not in self.paths or len(self.shapes) == MOST_SHAPES:
                return [f"({shown(path)} has {shape})"]
            self.shapes.append(f"{shown(path)} has {shape}")
        return []

    def scene(self) -> Scene:
        tree: dict[str, Any] = {}
        for path in self.paths:
            level = tree
            for name in path.removeprefix("./").split("/"):
                level = level.setdefault(name, {})
        others = ", ".join(sorted(self.branches - {"main"}))
        git = f"Git: on branch main, {self.rng.choice(GIT_STATES)}" + (others and f"; branches: {others}")
        home = f"{self.rng.choice([*ROOTS, *['~'] * 8])}/{self.rng.choice(FOLDERS + POOLS['name'])}"
        lines = [f"@ {'/' if self.rng.random() < 0.04 else home}", f"Files: {listing(tree)}"]
        lines += [git] * self.has_git + [f"Scripts: {self.scripts}"] * bool(self.scripts) + self.shapes
        return Scene("\n".join(lines), self.exchanges)


def scenes_for(tasks: list[Task], rng: random.Random) -> list[Scene]:
    folders: list[Folder] = []
    for task in rng.sample(tasks, len(tasks)):
        has_room = (one for one in folders if len(one.exchanges) < TASKS_IN_A_FOLDER)
        folder = next((one for one in has_room if not one.claimed & task.claims()), None)
        if folder is None:
            folder = Folder(rng, rng.sample(STEMS, len(STEMS)))
            folders.append(folder)
        folder.add(task)
    return [folder.scene() for folder in folders]
