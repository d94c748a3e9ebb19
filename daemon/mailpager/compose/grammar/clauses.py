"""A clause is one statement, as far as punctuation and small words show it: a main clause, a field or a cell."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from mailpager.compose.preparation.lines import Line, label_length
from mailpager.compose.preparation.roles import Role
from mailpager.compose.preparation.words import Word
from mailpager.mail.model import Kind
from mailpager.text.facts import FactKind

_CELLS = 12  # the further cells of a row stay together, which bounds the time
_SHORTEST = 3  # words in a clause


@dataclass(frozen=True, slots=True, eq=False)
class Clause:
    line: Line
    start: int
    end: int
    sentence: int = 0  # where its sentence starts

    @property
    def places(self) -> range:
        return range(self.start, self.end)

    @property
    def words(self) -> list[Word]:
        return self.line.words[self.start : self.end]

    @property
    def label_length(self) -> int:
        return label_length(self.words)


def clauses_of(line: Line) -> list[Clause]:
    """The clauses of a line. Each starts at its conjunction, if it has one."""
    words, label = line.words, line.words[: line.label_length]
    is_text = line.kind is Kind.FIELD and label and all(Role.LABEL in word.roles or word.text == "=" for word in label)
    if line.kind is Kind.ROW:
        starts = [place for place in range(1, len(words)) if words[place - 1].after.endswith(";")]
        return [Clause(line, start, end, start) for start, end in pairwise([0, *starts[:_CELLS], len(words)])]
    if line.is_subject or not (line.kind is Kind.PROSE or is_text):
        return [Clause(line, 0, len(words))] if words else []
    clauses: list[Clause] = []
    for first, last in pairwise([0, *_sentence_starts(words), len(words)]):
        starts = [first, *_clause_starts(words, first, last), last]
        clauses += [Clause(line, start, end, first) for start, end in pairwise(starts)]
    return clauses


def _sentence_starts(words: list[Word]) -> Iterator[int]:
    """A sentence starts after a full stop, or at a capital where a line break was lost: "... 6pm If you come"."""
    for place in range(1, len(words) - 1):
        previous, word = words[place - 1], words[place]
        stops = previous.after.endswith((".", "!", "?")) and _is_sentence_end(previous, word)
        opens = Role.OPENING in word.roles and word.text.istitle() and words[place + 1].text.islower()
        if stops or (opens and previous.key and not previous.pauses and not word.before):
            yield place


def _is_sentence_end(word: Word, following: Word) -> bool:
    """Whether a full stop ends a sentence, and not an abbreviation or an ordinal such as "1. Stunde"."""
    if (word.fact is FactKind.NUMBER and following.key) or (word.fact is FactKind.WEEKDAY and following.fact):
        return False
    return following.text[0].isupper() and (len(word.text) > 4 or bool(word.fact) or not following.key)


def _clause_starts(words: list[Word], start: int, end: int) -> Iterator[int]:
    """A clause starts after a semicolon, at ", but", and at ", and" before a small word such as "we" or "the"."""
    depth = 0
    for place in range(start + 1, end - _SHORTEST + 1):
        previous, word, following = words[place - 1 : place + 2]
        depth += previous.before.count("(") - previous.after.count(")")
        is_item = Role.JOINING in word.roles and following.key
        is_joint = previous.after == ";" or (previous.pauses and Role.CONNECTIVE in word.roles and not is_item)
        if is_joint and depth <= 0 and place >= start + _SHORTEST:
            yield (start := place)
