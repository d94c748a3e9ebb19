"""The tokenizer turns the passages of a mail into one sequence of numbered pieces of words."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, Self

from mailpager.text.names import NAME

MOST_TOKENS, MOST_TOKENS_A_TEXT = 320, 96
_MOST_TOKENS_A_WORD = 7
_MOST_CHARACTERS = 8 * MOST_TOKENS_A_TEXT
_LINK = re.compile(r"(?:https?://|www\.)\S+")
_CAPITALS = re.compile(r"[^\W\d_]{2,}")
_RULER = re.compile(r"([^\w\s]|_)\1{2,}")
_ZERO_IN_BRACKET = re.compile(r"\((?=0(?!\S))")  # as one piece, "(0" reads like the start of a phone number
_STAND_INS = {"address": "name@host", "file": "file.pdf", "host": "host1"}


class Tokens(NamedTuple):
    ids: tuple[int, ...]
    ends: tuple[int, ...]  # of each text that found room, after the mark that closes it

    @property
    def spans(self) -> list[slice]:
        return [slice(start, end) for start, end in pairwise((1, *self.ends))]


@dataclass(frozen=True)
class Tokenizer:
    encode: Callable[[str], list[int]]
    start: int
    end: int
    size: int

    @classmethod
    def of(cls, vocabulary: bytes) -> Self:
        from sentencepiece import SentencePieceProcessor  # here, so that mailpager runs on if it is broken

        pieces = SentencePieceProcessor(model_proto=vocabulary)
        return cls(pieces.encode, pieces.bos_id(), pieces.eos_id(), pieces.vocab_size())

    def tokens(self, texts: Iterable[str]) -> Tokens:
        ids, ends = [self.start], []
        for text in texts:
            pieces = self.encode(plain(text[:_MOST_CHARACTERS]))[:MOST_TOKENS_A_TEXT]
            if len(ids) + len(pieces) >= MOST_TOKENS:
                break
            ids += [*pieces, self.end]
            ends.append(len(ids))
        return Tokens(tuple(ids), tuple(ends))

    def pieces(self, word: str) -> list[int]:
        """The first pieces of one word, and one at least."""
        return self.encode(plain(word[: 8 * _MOST_TOKENS_A_WORD]))[:_MOST_TOKENS_A_WORD] or self.encode("-")


def plain(text: str) -> str:
    """The text without links and names, and without words in capitals, which the vocabulary knows only in bits."""
    text = NAME.sub(lambda name: _STAND_INS[str(name.lastgroup)], _LINK.sub("http://link", text))
    text = _CAPITALS.sub(lambda word: word[0].lower() if word[0].isupper() else word[0], _RULER.sub(r"\1\1", text))
    text = _ZERO_IN_BRACKET.sub("( ", text)
    return text.encode(errors="replace").decode()  # sentencepiece refuses a lone surrogate
