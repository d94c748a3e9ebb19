"""The constraints within a clause keep the words without which it would say something else.

In the examples, square brackets show the words that must stay.
"""

from collections.abc import Iterator
from itertools import islice, pairwise
from typing import NamedTuple

from mailpager.compose.grammar.clauses import Clause
from mailpager.compose.preparation.roles import DECISIVE, STATUS, TURNING, Role
from mailpager.compose.preparation.words import WHEN, Word, has_role
from mailpager.mail.model import Kind
from mailpager.text.facts import FactKind

_DAYS = WHEN - {FactKind.TIME}
_NUMBERS = frozenset({FactKind.NUMBER, FactKind.READING, FactKind.AMOUNT, FactKind.DURATION})
_PARTING = frozenset({Role.BINDING, Role.JOINING})
_WORDS_DENIED = 3  # content words after a negation
_VAGUE = 5  # letters of a value that says nothing without its label: "true", "New"
_LONGEST_HOST = 30  # letters; a longer one would crowd out the rest of a brief text
_FARTHEST = 20  # words from a negation
_LONGEST_LINK = 2  # small words between two that belong together: "Friday [at] 3", "before [the] 5th"


class Constraint(NamedTuple):
    """A constraint says that `word` is shown whenever a word from `start` up to `end` is."""

    word: int
    start: int
    end: int


def constraints_of(clause: Clause, known: set[str]) -> Iterator[Constraint]:
    """`known` has the keys of the subject's words."""
    words = clause.words
    yield from _decisive_words(clause)
    yield from _complements(words)
    yield from _scope_of_denials(words, known)
    yield from _outcomes(words)
    yield from _times(words, known)
    yield from _pairs(words)
    yield from _labels(clause)


def _decisive_words(clause: Clause) -> Iterator[Constraint]:
    """A negation, condition, hedge, limit, contrast or status stays with all the words that it may apply to."""
    words, is_prose = clause.words, clause.line.kind is Kind.PROSE
    troubles = [place for place, word in enumerate(words) if Role.TROUBLE in word.roles]
    for place, word in enumerate(words):
        roles, closes = word.roles & DECISIVE, word.after or place == len(words) - 1
        if not roles:
            is_set_off = place and (words[place - 1].pauses or Role.CONTRAST in words[place - 1].roles)
            is_link = (is_set_off and Role.CONTRAST in word.roles) or (not place and Role.SEQUEL in word.roles)
            if is_link or (Role.PARTICLE in word.roles and closes):  # "[Otherwise] call", "fällt ... [aus]"
                yield Constraint(place, 0, len(words) if is_link else place)
        elif roles == {Role.TROUBLE} and not is_prose and place != troubles[-1]:
            continue  # a program's line needs to say only once that something failed
        elif roles == {Role.LIMIT} and word.roles.isdisjoint({Role.QUALIFIER, Role.PARTICLE}) and not closes:
            yield Constraint(place, place, next(_keys_after(words, place), len(words) - 1) + 1)  # "at least [three]"
        else:
            yield Constraint(place, *_scope(words, place))


def _scope(words: list[Word], place: int) -> tuple[int, int]:
    """The words that a decisive word applies to: its clause, or only an aside such as "because I can't drive"."""
    roles = words[place].roles
    if not roles.isdisjoint({Role.CALLOFF, Role.CONDITION, Role.QUALIFIER}):
        return 0, len(words)
    opening = next((n for n in range(place, 0, -1) if words[n - 1].pauses), 0)
    start = next((n for n in range(place - 1, opening - 1, -1) if _opens_statement(words, n)), 0)
    ends = (n for n in range(place + 1, len(words)) if _opens_statement(words, n) or _opens_phrase(words, n))
    return start, next(ends, len(words))


def _opens_statement(words: list[Word], place: int) -> bool:
    """Whether a further statement begins here: "because", "and we", "but the"."""
    word, following = words[place], words[place + 1 : place + 2]
    return Role.EXPLANATION in word.roles or (Role.CONNECTIVE in word.roles and not any(each.key for each in following))


def _opens_phrase(words: list[Word], place: int) -> bool:
    """Whether a pause stands before a small word. One before a content word may only part the items of a list."""
    return words[place - 1].pauses and not words[place].key and not words[place - 1].after.endswith(":")


def _complements(words: list[Word]) -> Iterator[Constraint]:
    """A negation or limit keeps the words that it applies to, or else it would seem to apply to the next one shown."""
    for place, (word, following) in enumerate(pairwise(words)):
        if not following.short:  # the two have one abbreviation
            yield from (Constraint(each, place, place + 2) for each in (place, place + 1))
        if Role.NEGATION in following.roles and not (word.after or word.roles):  # "[noch] nicht"
            yield Constraint(place, place, place + 2)
        if following.text == "=":
            yield from (Constraint(each, place + 1, place + 2) for each in range(place, min(place + 3, len(words))))
        if not word.roles:
            continue
        if not place and Role.INVERTING in word.roles:  # without "[Leider] fällt es aus", the rest is a question
            yield Constraint(0, 1, 2)
        picks = Role.SELECTIVE in word.roles and following.fact in WHEN  # "next Friday"
        binds = Role.BINDING in word.roles and _next_fact(words, place)
        if picks or binds:
            yield Constraint(place, place, (binds or place + 1) + 1)
        if not word.roles.isdisjoint(TURNING - {Role.HEDGE}) and (end := next(_keys_after(words, place), 0)):
            for each in range(place + 1, end + 1):
                if words[each].roles.isdisjoint({Role.ARTICLE, Role.FILLER}):  # "instead [of] the [hall]"
                    yield Constraint(each, place, end + 1 if Role.FORMER in words[each].roles else each + 1)


def _scope_of_denials(words: list[Word], known: set[str]) -> Iterator[Constraint]:
    """A denial keeps what it is about: "I can't come [to the morning session] [on Friday]"."""
    for place, word in enumerate(words):
        if word.roles.isdisjoint({Role.NEGATION, Role.CALLOFF}) or has_role(words[place + 1 : place + 2], {Role.LIMIT}):
            continue
        start, end = max(0, place - _FARTHEST), min(len(words), place + _FARTHEST)
        start = next((n for n in range(place, start, -1) if words[n - 1].pauses), start)
        end = next((n for n in range(place + 1, end) if words[n - 1].pauses or Role.REASON in words[n].roles), end)
        named = next(_keys_after(words, 0), place) if Role.ARTICLE in words[0].roles else place  # "The [lift] is not"
        if named < place and words[named].key not in known:
            yield Constraint(named, named, place + 1)
        denied = [n for n in range(place + 1, end) if words[n].key and Role.NEGATION in word.roles]
        limit = next((n for n in range(place + 1, end) if Role.BINDING in words[n].roles and n > place + 2), end)
        for other in range(start, end):
            narrows = words[other].fact in _DAYS or Role.SELECTIVE in words[other].roles
            narrows |= other in denied[:_WORDS_DENIED] or (other >= limit and other in denied)
            if narrows and words[other].key not in known:
                yield Constraint(other, min(place, other), max(place, other) + 1)


def _outcomes(words: list[Word]) -> Iterator[Constraint]:
    """What was only planned, feared or claimed keeps the words after it, which say how it turned out."""
    unreal = next((place for place, word in enumerate(words) if Role.UNREAL in word.roles), None)
    if unreal is not None:
        yield Constraint(unreal, 0, len(words))
        breaks = (n for n in range(unreal + 2, len(words)) if words[n - 1].pauses or Role.CONNECTIVE in words[n].roles)
        outcome = [place for place in range(next(breaks, len(words)), len(words)) if words[place].key]
        yield from (Constraint(place, 0, place + 1) for place in outcome[: _WORDS_DENIED + 1])


def _times(words: list[Word], known: set[str]) -> Iterator[Constraint]:
    """A time keeps its day, and the old time is never shown in place of the new."""
    runs: list[list[int]] = []
    for place in (place for place, word in enumerate(words) if word.fact in WHEN):
        if runs and _next_fact(words, runs[-1][-1]) == place and not words[place - 1].roles & _PARTING:
            runs[-1].append(place)
        else:
            runs.append([place])
    for run in runs:
        days = [place for place in run if words[place].fact in _DAYS]
        if days and words[days[-1]].key not in known:
            yield Constraint(days[-1], run[0] if len(days) == 1 else days[-1], run[-1] + 1)
    may_move = has_role(words, {Role.CHANGE, Role.LIMIT, Role.FORMER})
    for first, second in pairwise(runs):
        day, is_next = words[first[-1]], _next_fact(words, first[-1]) == second[0]
        if is_next and day.fact in _DAYS and day.key not in known and words[second[0]].fact is FactKind.TIME:
            yield Constraint(first[-1], second[0], second[0] + 1)  # "[Friday] before 8"
        if has_role(words[first[-1] + 1 : second[0]], {Role.FORMER}):  # "[at 4] instead of 3"
            yield Constraint(first[:2][-1], first[:2][-1], second[-1] + 1)
        elif may_move:  # "from 3 [to 4]"; a weekday may go before its date
            yield Constraint(second[:2][-1], first[0], second[:2][-1] + 1)


def _pairs(words: list[Word]) -> Iterator[Constraint]:
    """The first half of a pair keeps the second: "between 2 [and 4]", "neither Ana [nor Sam]"."""
    for place, word in enumerate(words):
        if Role.PAIRING in word.roles:
            joints = (n for n in range(place + 2, len(words) - 1) if Role.JOINING in words[n].roles)
            if (joint := next(joints, None)) is not None:
                second = next(_keys_after(words, joint), joint)
                yield from (Constraint(each, place, each + 1) for each in (joint, second))


def _labels(clause: Clause) -> Iterator[Constraint]:
    """A row keeps its name, and a number or a bare status its label: "[Inlet:] 14 C", "[Backup:] OK"."""
    words, line = clause.words, clause.line
    if line.kind is Kind.PROSE:
        return
    label, value = words[: clause.label_length], words[clause.label_length :]
    picks = has_role(label, {Role.SELECTIVE, Role.FORMER}) or any(word.fact for word in label)  # "[Pump 2:] stopped"
    is_vague = len(value) == 1 and len(value[0].text) <= _VAGUE and value[0].fact is not FactKind.HOST
    if not line.is_subject and (is_vague or picks):
        yield from (Constraint(place, 0, len(words)) for place in range(len(label)))
    if line.is_subject:  # its first host says which thing is meant
        hosts = (n for n, word in enumerate(words) if word.fact is FactKind.HOST and len(word.text) <= _LONGEST_HOST)
        yield from (Constraint(place, 0, len(words)) for place in islice(hosts, 1))
    if line.kind is Kind.ROW and not clause.start:
        yield Constraint(len(label), len(label), len(words))
    for place, (name, word) in enumerate(pairwise(words)):
        is_bare = word.fact in _NUMBERS or not word.roles.isdisjoint(STATUS | {Role.NEGATION})
        is_labelled = name.after.endswith(":") or name.text == "=" or not word.fact
        if is_bare and is_labelled and not line.is_subject and not (name.roles & STATUS and word.roles & STATUS):
            yield from [Constraint(place, place, place + 2)] * (Role.LABEL not in name.roles)


def _keys_after(words: list[Word], place: int) -> Iterator[int]:
    for following in range(place + 1, len(words)):
        if words[following - 1].after:
            break
        if words[following].key and words[following].roles.isdisjoint(TURNING | {Role.FILLER}):
            yield following


def _next_fact(words: list[Word], place: int) -> int | None:
    for following in range(place + 1, min(place + 2 + _LONGEST_LINK, len(words))):
        if words[following].fact:
            return following
        if words[following].key:
            break
    return None
