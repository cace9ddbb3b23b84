"""Lays lessons out in packs of one length. A pack is one training step."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

PACK_TOKENS = 768
Lesson = dict[str, Any]


@dataclass
class Pack:
    """Exchanges see their own system message, and never each other."""

    tokens: list[int] = field(default_factory=list)
    places: list[int] = field(default_factory=list)
    # For each token: where its system message starts, and where its own exchange or system message starts.
    openings: list[int] = field(default_factory=list)
    starts: list[int] = field(default_factory=list)
    answers: list[int] = field(default_factory=list)

    def add(self, tokens: list[int], opening: int, place: int) -> None:
        self.starts += [len(self.tokens)] * len(tokens)
        self.openings += [opening] * len(tokens)
        self.places += range(place, place + len(tokens))
        self.tokens += tokens

    def padded(self) -> "Pack":
        self.add([0] * (PACK_TOKENS - len(self.tokens)), len(self.tokens), 0)
        return self


def turn(role: str, content: str) -> str:
    return f"<|im_start|>{role}\n{content}<|im_end|>\n"


def packs_of(lessons: list[Lesson], encode: Callable[[str], list[int]]) -> Iterator[Pack]:
    pack = Pack()
    for lesson in lessons:
        system, opening = encode(turn("system", lesson["system"])), None
        for *earlier, reply in lesson["exchanges"]:
            asked = "".join(turn(("user", "assistant")[index % 2], text) for index, text in enumerate(earlier))
            question, answer = encode(f"{asked}<|im_start|>assistant\n"), encode(f"{reply}<|im_end|>")
            if len(system + question + answer) > PACK_TOKENS:
                raise SystemExit(
                    f"This exchange and its card are over {PACK_TOKENS} tokens. Shorten them: {earlier[0]}"
                )
            if len(pack.tokens + question + answer) + (len(system) if opening is None else 0) > PACK_TOKENS:
                yield pack.padded()
                pack, opening = Pack(), None
            if opening is None:
                opening = len(pack.tokens)
                pack.add(system, opening, 0)
            pack.add(question + answer, opening, len(system))
            pack.answers += range(len(pack.tokens) - len(answer), len(pack.tokens))
    yield pack.padded()
