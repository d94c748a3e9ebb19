"""The search proposes whole SMS that differ in what they say. It is prepared once for a mail, and serves any room."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np

from mailpager.compose.constraints.between_clauses import dependencies_of
from mailpager.compose.constraints.needs import Flags, Needs
from mailpager.compose.constraints.records import MachineReport, naming
from mailpager.compose.grammar.clauses import Clause, clauses_of
from mailpager.compose.grammar.tree import trees_of
from mailpager.compose.preparation.alphabet import Alphabet
from mailpager.compose.preparation.lines import Line
from mailpager.compose.preparation.needless import says_nothing
from mailpager.compose.preparation.roles import DECISIVE, Role
from mailpager.compose.render import Excerpt
from mailpager.compose.search.beam import Beams, search
from mailpager.compose.search.decoder import Decoder
from mailpager.compose.search.reading import read_words
from mailpager.compose.search.wishes import Wishes, is_essential
from mailpager.compose.style import HIGHEST_LEVEL
from mailpager.encoder.runtime import Encoder
from mailpager.mail.model import Kind
from mailpager.text.facts import FactKind

_WIDTH = 8  # of a beam
_SPREAD = 2.0  # each further beam favours other passages, by about so much for each likely word
_SLACK = 2  # septets; the last word needs no space or full stop after it
_MARGINS = (0, 6, 1, 2, 4, 10, 0, 1, 2, 3, 5, 8)  # of each beam, for the marks and full stops that it doesn't count
_QUICK_BEAMS = 2
_LEAST_DIFFERENCE = 2  # content words, between two candidates
_HIDDEN_CONTENT = 3  # words that earn a gap mark


@dataclass(frozen=True, slots=True)
class Limits:
    alphabet: Alphabet
    may_parse: bool
    may_count: bool  # the whole mail was read, so its failed records can be counted
    codes: tuple[str, ...] = ()  # sign-in codes that must be shown


class CandidateSearch:
    def __init__(self, encoder: Encoder, lines: list[Line], report: MachineReport, limits: Limits) -> None:
        """`lines` are the subject and the passages."""
        self._report, self._limits, self._body = report, limits, lines[1:]
        self._text, means, embeddings = read_words(encoder, lines, limits.alphabet)
        self._decoder = Decoder(self._text, means, embeddings)
        self._clauses = {line.number: clauses_of(line) for line in lines}
        self._needless = {line.number for line in lines if says_nothing(line) and not is_essential(line, lines[0])}
        body = [each for line in self._body if line.number not in self._needless for each in self._clauses[line.number]]
        self._dependencies = list(dependencies_of(body, report))
        self._needs: dict[int, tuple[Needs, Flags]] = {}  # by level

    def propose(
        self, room: int, level: int, fits: Callable[[list[Excerpt]], bool], *, brief: bool = False, quick: bool = False
    ) -> Iterator[list[Excerpt]]:
        """The candidates that fit, by falling rating."""
        text, decoder = self._text, self._decoder
        if level not in self._needs:
            self._needs[level] = self._find_needs(level, room)
        needs, table = self._needs[level]
        if len(self._report.failed) > 1:
            room -= len(f" (+{len(self._report.failed) - 1})")
        rooms = np.array([room + _SLACK - margin for margin in _MARGINS[: _QUICK_BEAMS if quick else None]], np.float32)
        wishes = Wishes(text, needs, decoder.likely, self._report, self._limits.codes)
        wanted = np.zeros(len(text.words) + 1, bool)
        for wish in wishes.for_brief_text() if brief else wishes.for_sms(room):
            more = wanted | table[wish].any(axis=0)
            wanted = more if not more[-1] and text.sizes[more[:-1]].sum() <= rooms.min() else wanted
        likings = np.random.default_rng(0).normal(0, _SPREAD, (len(text.lines), len(rooms)))
        likings[:, 0] = 0
        likings = likings.repeat([len(line.words) for line in text.lines], axis=0).T * decoder.likely
        found, ratings = search(text, decoder, table, wanted[:-1], Beams(rooms, likings.astype(np.float32), _WIDTH))
        is_content, left = np.array([bool(word.key) for word in text.words]), np.ones(len(found), bool)
        for row in np.argsort(-ratings, kind="stable"):
            excerpts = self._with_missing_items(list(self._excerpts(found[row]))) if left[row] else []
            if excerpts and fits(excerpts):
                yield excerpts
                left &= ((found != found[row]) & is_content).sum(axis=1) >= _LEAST_DIFFERENCE

    def _find_needs(self, level: int, room: int) -> tuple[Needs, Flags]:
        lines, needs = self._text.lines, Needs(self._text, self._decoder.likely)
        for clause in (clause for line in lines for clause in self._clauses[line.number]):
            needs.add_within(clause)
        for line in (line for line in lines if line.number in self._needless):
            needs.forbid(line)
        for clause, needed in self._dependencies:
            needs.add_between(clause, needed)
        if level < HIGHEST_LEVEL:
            trees = trees_of(lines, self._limits.alphabet.language) if self._limits.may_parse else {}
            for line in lines:
                needs.add_level(line, self._clauses[line.number], trees.get(line.number), level, room)
        return needs, needs.closed()

    def _excerpts(self, shown: Flags) -> Iterator[Excerpt]:
        for line in self._text.lines:
            if places := np.flatnonzero(shown[self._text.places(line)]).tolist():
                clauses, known = self._clauses[line.number], set() if line.is_subject else self._text.lines[0].keys
                marked = {place for clause in clauses for place in _marked(clause, set(places), known)}
                starts = [clause.start for clause in clauses[1:]]
                yield Excerpt(line, places, set(range(len(line.words))) - marked, clause_starts=starts)

    def _with_missing_items(self, excerpts: list[Excerpt]) -> list[Excerpt]:
        """The failed records that aren't named are counted. Another list that is shown in part gets a gap mark."""
        places = {excerpt.line.number: place for place, excerpt in enumerate(excerpts)}
        failed = [{line.number for line in naming(record)} for record in self._report.failed]
        rows = (run for is_row, run in groupby(self._body, lambda line: line.kind is Kind.ROW) if is_row)
        for items in (failed, *([{line.number} for line in run] for run in rows)):
            shown = [max(places[n] for n in item & places.keys()) for item in items if item & places.keys()]
            if 0 < len(shown) < len(items):
                more = len(items) - len(shown) if items is failed and self._limits.may_count else 0
                excerpts[shown[-1]] = replace(excerpts[shown[-1]], goes_on=True, more=more)
                break
        return excerpts


def _marked(clause: Clause, shown: set[int], known: set[str]) -> Iterator[int]:
    """The gaps after the clause's start that hide a fact, a decisive word, a reason or much content."""
    for is_shown, run in groupby(clause.places, shown.__contains__):
        places = list(run)
        if not is_shown and places[0] > clause.start:
            hidden = clause.line.words[places[0] : places[-1] + 1]
            content = [word for word in hidden if word.key and word.key not in known]
            weighty = any(word.fact not in (None, FactKind.WEEKDAY) or word.roles & DECISIVE for word in content)
            weighty |= Role.EXPLANATION in hidden[0].roles and bool(content)
            yield from places * (weighty or len(content) >= _HIDDEN_CONTENT)
