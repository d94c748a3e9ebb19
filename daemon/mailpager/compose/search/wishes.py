"""A wish is a group of words that every candidate shows if there is room, whatever the decoder says.

The decoder's examples have too few cancellations, emergencies and calendar parts, and nothing of a user's own topics.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from mailpager.compose.constraints.needs import Needs
from mailpager.compose.constraints.records import MachineReport, naming
from mailpager.compose.grammar.clauses import Clause, clauses_of
from mailpager.compose.preparation.lines import Line, Text
from mailpager.compose.preparation.roles import Role
from mailpager.compose.preparation.words import has_role
from mailpager.encoder.runtime import Floats
from mailpager.mail.model import Kind
from mailpager.text.facts import FactKind

_LEARNED_TOPICS = frozenset({"appointments", "deadlines", "incidents", "security", "travel"})
_WHOLE_SUBJECT = 0.22  # a subject that takes no more of the room keeps all its words
_NAMED_FAILURES = 3  # the decoder decides on any further ones

Wish = list[int]


def is_essential(line: Line, subject: Line) -> bool:
    """Whether the line must be shown, so that it is read first of a long mail."""
    is_told = line.rating.emergency or line.kind in (Kind.EVENT, Kind.NOTE)
    return is_told or _calls_off(line, subject) or _is_of_own_topic(line)


@dataclass(frozen=True, slots=True)
class Wishes:
    """The wishes for one mail. Each method gives the most important first."""

    text: Text
    needs: Needs
    likely: Floats
    report: MachineReport
    codes: Sequence[str]  # sign-in codes that the recipient has asked for

    def for_sms(self, room: int) -> Iterator[Wish]:
        text, (subject, *body) = self.text, self.text.lines
        yield self._codes()
        is_short = text.sizes[text.places(subject)].sum() <= _WHOLE_SUBJECT * room
        yield text.places(subject) if is_short else self._likeliest(text.places(subject))
        for line in (line for line in body if line.rating.emergency):
            yield from self._gist_and_rest(line)
        for line in (line for record in self.report.failed[:1] for line in naming(record)):
            yield self._name(line)
        for line in body:
            if line.kind in (Kind.EVENT, Kind.NOTE):
                yield from self._gist_and_rest(line)
            if _calls_off(line, subject):
                yield from (self.needs.gist(each) for each in clauses_of(line) if has_role(each.words, {Role.CALLOFF}))
        if own := max(filter(_is_of_own_topic, body), key=lambda line: line.rating.score, default=None):
            listed = {word for word, _ in own.rating.listed}
            yield [place for place in text.places(own) if text.words[place].text.lower() in listed]
            yield from self._gist_and_rest(own)
        yield from (self._name(record[0]) for record in self.report.failed[1:_NAMED_FAILURES])
        yield self._likeliest(range(len(subject.words), len(text.words)))  # so that the SMS is more than its subject

    def for_brief_text(self) -> Iterator[Wish]:
        """A subject such as "Notification" makes way for the host and the fault."""
        text, subject = self.text, self.text.lines[0]
        yield self._codes()
        if not all(Role.LABEL in word.roles or not word.key for word in subject.words):
            yield self._likeliest(text.places(subject))
        yield from (self._name(record[0]) for record in self.report.failed[:1])
        fields = (place for line in text.lines if line.kind is not Kind.PROSE for place in text.places(line))
        yield self._likeliest([place for place in fields if text.words[place].fact is FactKind.HOST])

    def _codes(self) -> Wish:
        """The words that spell the first sign-in code, where it first stands."""
        words, pieces = self.text.words, " ".join(self.codes[:1]).lower().split()
        for start in (place for place, word in enumerate(words) if pieces and pieces[0] in word.text.lower()):
            for end in range(start + 1, min(start + len(pieces), len(words)) + 1):
                if " ".join(pieces) in " ".join(word.text.lower() for word in words[start:end]):
                    return list(range(start, end))
        return []

    def _gist_and_rest(self, line: Line) -> Iterator[Wish]:
        yield self.needs.gist(Clause(line, 0, len(line.words)))
        yield [n for n in self.text.places(line) if self.text.words[n].roles.isdisjoint({Role.FILLER, Role.ARTICLE})]

    def _name(self, line: Line) -> Wish:
        return self.needs.gist(clauses_of(line)[0])

    def _likeliest(self, places: Sequence[int]) -> Wish:
        return sorted(places, key=lambda place: -self.likely[place])[:1]


def _is_of_own_topic(line: Line) -> bool:
    return not _LEARNED_TOPICS.issuperset(line.rating.topics)


def _calls_off(line: Line, subject: Line) -> bool:
    return line.states and has_role(line.words, {Role.CALLOFF}) and not has_role(subject.words, {Role.CALLOFF})
