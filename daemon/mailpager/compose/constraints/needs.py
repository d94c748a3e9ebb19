"""All constraints have one form: showing one word needs another word to be shown. A table holds them for a mail."""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from mailpager.compose.constraints.within_clause import Constraint, constraints_of
from mailpager.compose.grammar.clauses import Clause
from mailpager.compose.grammar.tree import CLAUSE_LEVEL, LEVELS, WORD_LEVELS, Tree
from mailpager.compose.preparation.lines import Line, Text
from mailpager.compose.preparation.roles import Role
from mailpager.encoder.runtime import Floats

_SHORT_CLAUSE, _GIST = 7, 3  # words

Flags = NDArray[np.bool_]


class Needs:
    def __init__(self, text: Text, likely: Floats) -> None:
        """`likely` says how likely an SMS shows each word."""
        self._text, self._likely = text, likely
        # The last column stands for all words that weren't read. No SMS can show them.
        self._table: Flags = np.eye(len(text.words) + 1, dtype=bool)

    def gist(self, clause: Clause) -> list[int]:
        """The words that stand for a clause: all of a short one, and else its "but" and its likeliest content words."""
        if clause.line.number not in self._text.starts:
            return [len(self._text.words)]
        places = self._text.places(clause.line, clause.places)
        content = sorted((n for n in places if self._text.words[n].key), key=lambda place: -self._likely[place])
        turn = [place for place in places[:2] if Role.CONTRAST in self._text.words[place].roles]
        return turn + content[:_GIST] if len(places) > _SHORT_CLAUSE else places

    def forbid(self, line: Line) -> None:
        self._table[self._text.places(line), -1] = True

    def add_within(self, clause: Clause) -> None:
        known = set() if clause.line.is_subject else self._text.lines[0].keys
        self._add(self._text.starts[clause.line.number] + clause.start, constraints_of(clause, known))

    def add_between(self, clause: Clause, needed: Clause) -> None:
        if clause.line.number in self._text.starts:
            self._table[np.ix_(self._text.places(clause.line, clause.places), self.gist(needed))] = True

    def add_level(self, line: Line, clauses: list[Clause], tree: Tree | None, level: int, room: int) -> None:
        """A word may go only with a phrase that the level deletes, unless the line can't fit the room that way."""
        spans = sorted(_deletable(line, clauses, tree, level), key=len)
        smallest = [next(span for span in spans if place in span) for place in range(len(line.words))]
        sizes = self._text.sizes[self._text.places(line)]
        if all(sum(sizes[n] for n, span in enumerate(smallest) if span == unit) <= room for unit in set(smallest)):
            constraints = (Constraint(place, span.start, span.stop) for place, span in enumerate(smallest))
            self._add(self._text.starts[line.number], constraints)

    def closed(self) -> Flags:
        """For each word, all that it needs, and all that those need in turn."""
        table = self._table.copy()
        for place in np.flatnonzero(table.sum(axis=1) > 1):
            table[table[:, place]] |= table[place]
        return table

    def _add(self, offset: int, constraints: Iterable[Constraint]) -> None:
        for word, start, end in constraints:
            self._table[offset + start : offset + end, offset + word] = True


def _deletable(line: Line, clauses: list[Clause], tree: Tree | None, level: int) -> Iterator[range]:
    yield range(len(line.words))
    for place, word in enumerate(line.words):
        if any(role in word.roles and least <= level for role, least in WORD_LEVELS.items()):
            yield range(place, place + 1)
    if level >= CLAUSE_LEVEL:
        yield from (clause.places for clause in clauses)
    for phrase in tree.phrases() if tree else ():
        if LEVELS[phrase.kind] <= level:
            yield range(phrase.start, phrase.end)
