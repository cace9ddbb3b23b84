"""Lays lessons out in packs of one length. A pack is one training step."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

PACK_TOKENS = 768
NO_PARENT = -1
Lesson = dict[str, Any]


@dataclass
class Pack:
    """A tree of tokens, in which each sees only those above it. What exchanges start with alike is there once."""

    tokens: list[int] = field(default_factory=list)
    parents: list[int] = field(default_factory=list)
    places: list[int] = field(default_factory=list)
    # For each token of a reply: the token before it, by its index, and the token itself.
    asked: list[int] = field(default_factory=list)
    answers: list[int] = field(default_factory=list)
    indices: dict[tuple[int, int], int] = field(default_factory=dict)

    def path(self, tokens: list[int]) -> list[int]:
        """The indices of as many of the first tokens as the pack already has."""
        found = [NO_PARENT]
        for token in tokens:
            if (found[-1], token) not in self.indices:
                break
            found.append(self.indices[found[-1], token])
        return found[1:]

    def add(self, question: list[int], answer: list[int]) -> bool:
        """Returns whether there was room. Nothing is learned from what follows the last token, so that takes none."""
        tokens = question + answer[:-1]
        path = self.path(tokens)
        if len(self.tokens) + len(tokens) - len(path) > PACK_TOKENS:
            return False
        for token in tokens[len(path) :]:
            parent = path[-1] if path else NO_PARENT
            self.indices[parent, token] = len(self.tokens)
            self.parents.append(parent)
            self.places.append(len(path))
            path.append(len(self.tokens))
            self.tokens.append(token)
        self.asked += path[len(question) - 1 :]
        self.answers += answer
        return True

    def padded(self) -> "Pack":
        room = PACK_TOKENS - len(self.tokens)
        self.tokens += [0] * room
        self.parents += [NO_PARENT] * room
        self.places += [0] * room
        return self

    def visible(self) -> list[list[bool]]:
        rows: list[list[bool]] = []
        for index, parent in enumerate(self.parents):
            rows.append([False] * len(self.tokens) if parent == NO_PARENT else rows[parent].copy())
            rows[index][index] = True
        return rows


def turn(role: str, content: str) -> str:
    return f"<|im_start|>{role}\n{content}<|im_end|>\n"


def packs_of(lessons: list[Lesson], encode: Callable[[str], list[int]]) -> Iterator[Pack]:
    pack = Pack()
    for lesson in lessons:
        system, waiting = turn("system", lesson["system"]), []
        for *earlier, reply in lesson["exchanges"]:
            asked = "".join(turn(("user", "assistant")[index % 2], text) for index, text in enumerate(earlier))
            question, answer = encode(f"{system}{asked}<|im_start|>assistant\n"), encode(f"{reply}<|im_end|>")
            if len(question + answer) > PACK_TOKENS:
                raise SystemExit(
                    f"This exchange and its card are over {PACK_TOKENS} tokens. Shorten them: {earlier[0]}"
                )
            waiting.append((question, answer))
        while waiting := [exchange for exchange in waiting if not pack.add(*exchange)]:
            yield pack.padded()
            pack = Pack()
    yield pack.padded()
