"""The constraints between clauses say which clause would mislead or make no sense without which other one."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations, groupby, islice, pairwise

from mailpager.compose.constraints.records import MachineReport, naming
from mailpager.compose.grammar.clauses import Clause
from mailpager.compose.preparation.roles import DECISIVE, STATUS, TURNING, Role
from mailpager.compose.preparation.words import WHEN, Word, has_role
from mailpager.mail.model import Kind
from mailpager.text.facts import FactKind

_LONGEST_QUALIFIER = 12  # words
_LONGEST_DENIAL = 5
_LONGEST_TITLE = 6
_OPENING = 3  # a pronoun among this many first words is taken to refer to the clause before
_REACHES_ON = frozenset({Role.CONDITION, Role.HEDGE, Role.UNREAL})


def dependencies_of(clauses: list[Clause], report: MachineReport) -> Iterator[tuple[Clause, Clause]]:
    """Each clause, or part of one, with a clause that it needs. The clauses are all those of the body, in order."""
    for previous, clause in pairwise(clauses):
        words = clause.words
        if _introduces(previous):
            yield replace(previous, start=previous.end - 1), clause
        if Role.CONNECTIVE in words[0].roles and not _corrects(words):  # "and" or "but"
            yield replace(clause, end=clause.start + 1), previous
        if _continues(words) or (_refers_back(words) and has_role(words, STATUS) and not _corrects(words)):
            yield clause, previous
        elif _refers_back(words) and not _corrects(words):
            place = next((n for n, word in enumerate(words[:_OPENING]) if Role.PRONOUN in word.roles), 0)
            yield replace(clause, start=clause.start + place, end=clause.start + place + 1), previous
    sentences = [list(each) for _, each in groupby(clauses, lambda clause: (clause.line.number, clause.sentence))]
    for before, sentence in pairwise([[], *sentences]):
        if before and _overturns(sentence[0].words, [word for clause in before for word in clause.words]):
            yield from ((clause, sentence[0]) for clause in before)
        yield from _within_sentence(sentence)
    yield from (*_calloffs(clauses), *_headings(clauses), *_within_records(clauses, report))


def _within_sentence(sentence: list[Clause]) -> Iterator[tuple[Clause, Clause]]:
    for clause, later in pairwise(sentence):  # "If it is dry, we meet at 9, and Sam brings the ropes"
        if has_role(clause.words, _REACHES_ON) and not has_role(later.words[:1], {Role.CONTRAST}):
            yield later, clause
    for earlier, clause in combinations(sentence, 2):
        turns = has_role(clause.words[:2], {Role.CONTRAST}) or has_role(clause.words, {Role.CHANGE, Role.RELIEF})
        if turns or has_role(earlier.words, {Role.UNREAL}):
            yield earlier, clause


def _corrects(words: list[Word]) -> bool:
    """Whether the words call off what the whole mail is about: "Update: it is cancelled"."""
    return has_role(words[:1], {Role.CONTRAST}) and has_role(words, {Role.CALLOFF})


def _calloffs(clauses: list[Clause]) -> Iterator[tuple[Clause, Clause]]:
    """Each sentence that gives a time to something that is called off further down, and the one that calls it off."""
    prose = [clause for clause in clauses if clause.line.kind is Kind.PROSE]
    for count, later in enumerate(prose):
        if has_role(later.words, {Role.CALLOFF}) and later.line.states:
            keys = {word.key for word in later.words if word.key and not word.roles}
            for clause in prose[:count]:
                is_plan = any(word.fact in WHEN for word in clause.words) and not has_role(clause.words, {Role.CHANGE})
                if is_plan and (_corrects(later.words) or any(word.key in keys for word in clause.words)):
                    yield clause, later


def _headings(clauses: list[Clause]) -> Iterator[tuple[Clause, Clause]]:
    """Each item that can't be read without its heading, and that heading."""
    intro: Clause | None = None
    for previous, clause in pairwise(clauses):
        if _introduces(previous):
            intro = previous
        elif Kind.PROSE in (previous.line.kind, clause.line.kind) and previous.words[-1].after.endswith(tuple(".?!")):
            intro = None
        if intro and _governs(intro, clause):
            yield clause, intro


def _within_records(clauses: list[Clause], report: MachineReport) -> Iterator[tuple[Clause, Clause]]:
    """Each cell or field needs the name of its record, and the name needs the record's status."""
    firsts = {clause.line.number: clause for clause in reversed(clauses)}
    for _, row in groupby((each for each in clauses if each.line.kind is Kind.ROW), lambda cell: cell.line.number):
        name, *cells = row
        troubles = [cell for cell in cells if has_role(cell.words, {Role.TROUBLE})]
        deciding = [cell for cell in cells if has_role(cell.words, DECISIVE - {Role.TROUBLE})]
        yield from ((cell, name) for cell in cells)
        yield from ((name, cell) for cell in (*troubles[:1], *deciding))
    for record in report.records:
        names = {line.number for line in naming(record)}
        for each in (firsts[number] for number in names & firsts.keys()):
            hosts = (place for place in each.places if each.line.words[place].fact is FactKind.HOST)
            yield from ((each, replace(each, start=place, end=place + 1)) for place in islice(hosts, 1))
        opener, *fields = record
        if opener.number in firsts:
            own = [firsts[line.number] for line in fields if line.number in firsts and line.number not in names]
            yield from ((each, firsts[opener.number]) for each in own)
            if len(names) == 1 and not has_role(opener.words, {Role.TROUBLE}):
                troubles = [each for each in own if has_role(each.words, {Role.TROUBLE})]
                yield from ((firsts[opener.number], each) for each in troubles[:1])


def _introduces(clause: Clause) -> bool:
    return clause.words[-1].after.endswith(":") and clause.end == len(clause.line.words)


def _governs(intro: Clause, item: Clause) -> bool:
    """Whether an item can't be read without its heading: "Do not restart:", "Failed jobs:"."""
    is_title = len(intro.words) <= _LONGEST_TITLE and not item.line.label
    return not _introduces(item) and has_role(intro.words, DECISIVE if is_title else DECISIVE - {Role.TROUBLE})


def _overturns(words: list[Word], previous: list[Word]) -> bool:
    """Whether the previous sentence may be false without this one: "However, Friday is off"."""
    if len(words) < _LONGEST_QUALIFIER and Role.QUALIFIER in words[0].roles:
        return True
    # "We were going to meet on Friday" tells of a plan, but not of its outcome.
    leaves_open = has_role(previous, {Role.UNREAL}) and not has_role(previous[1:], {Role.CONTRAST, Role.CHANGE})
    if Role.VERDICT in words[0].roles or (leaves_open and "?" not in previous[-1].after):
        return True
    if words[0].roles >= {Role.SEQUEL, Role.BINDING} and previous[-1].fact:  # "On the 12." "Or 13. May."
        return True
    if has_role(words[:2], {Role.CONTRAST}):
        weighty = has_role(words, TURNING | STATUS) or any(word.fact in WHEN for word in words)
        return weighty or has_role(previous, {Role.HEDGE})
    if Role.CONTRAST in words[-1].roles:  # "Not before noon, though."
        return True
    if Role.CONDITION in words[0].roles:
        return False
    points = has_role(words[:_LONGEST_DENIAL], {Role.POINTER})
    if points and (has_role(words, {Role.CALLOFF}) or has_role(words[1:3], {Role.QUALIFIER})):  # "Scrap that."
        return True
    denies = len(words) <= _LONGEST_DENIAL and has_role(words, {Role.NEGATION})  # "It does not."
    return (denies or has_role(words, {Role.CHANGE, Role.RELIEF})) and _refers_back(words)


def _continues(words: list[Word]) -> bool:
    """Whether the words are untrue without the clause before them: "Otherwise call me", "If you don't, call me"."""
    opening = [word for word in words[:_OPENING] if word.roles.isdisjoint({Role.FILLER, Role.CONNECTIVE})]
    end = next((place for place, word in enumerate(words[:5], 1) if word.pauses), 0)
    names_nothing = end > 1 and all(not word.key or Role.NEGATION in word.roles for word in words[1:end])
    return has_role(opening[:1], {Role.SEQUEL}) or (Role.CONDITION in words[0].roles and names_nothing)


def _refers_back(words: list[Word]) -> bool:
    """Whether the words open with a pronoun: "It is at 3", but not "It is my understanding that"."""
    for place, word in enumerate(words[:_OPENING]):
        if Role.PRONOUN in word.roles:
            return not (Role.DUMMY in word.roles and has_role(words[place + 2 : place + 6], {Role.COMPLETION}))
    stands_alone = len(words) > 1 and (not words[1].key or has_role(words[1:3], STATUS | {Role.NEGATION}))
    return Role.POINTER in words[0].roles and stands_alone
