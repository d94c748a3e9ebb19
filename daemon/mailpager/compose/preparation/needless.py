"""Needless passages and words repeat the header, or say nothing."""

import re
from difflib import SequenceMatcher

from mailpager.compose.preparation.lines import Line
from mailpager.compose.preparation.roles import DECISIVE, STATUS, Role
from mailpager.compose.preparation.words import Word, has_role
from mailpager.mail.model import Kind
from mailpager.text.facts import FactKind
from mailpager.topics.lists.lexicon import lexicon

_SERIOUS = DECISIVE - {Role.HEDGE} | {Role.URGENCY, Role.CONTRAST}
_ITEM_NUMBER = re.compile(r"\d\d?[.)]+")
_LONGEST_COURTESY = 3  # content words


def without_repeats(lines: list[Line], subject: Line, sender: str, language: str) -> list[Line]:
    """The passages, without those that repeat the header or the passage before them."""
    look_up = lexicon(language).word
    # A word such as `db-02/Disk` counts as its pieces too.
    pieces = {piece for word in subject.words for piece in re.split("[/:]", word.text[:80].lower()) if piece}
    in_header = subject.keys | pieces | {look_up(piece).stem for piece in pieces} | {sender.lower()}
    kept: list[Line] = []
    for line in lines:
        label = line.words[: line.label_length] if line.kind is Kind.FIELD else []
        value = [word for word in label[-1:] if not word.roles.isdisjoint(DECISIVE)] + line.words[len(label) :]
        keys = {word.key for word in value if word.key}
        # "Is Friday cancelled?" is not repeated by "Friday is cancelled."
        same_sense = _sense(line) == _sense(subject) or bool(label)
        if not (keys and keys <= in_header and same_sense) and not (kept and _spelled(kept[-1]) == _spelled(line)):
            kept.append(line)
    return kept


def _sense(line: Line) -> tuple[bool, bool]:
    return has_role(line.words, {Role.NEGATION}), line.asks


def _spelled(line: Line) -> list[str]:
    return [word.text for word in line.words]


def repeated_title(line: Line, subject: Line) -> range:
    """The places where a field or an event repeats most of the subject: "Cancelled: [Budget review], Fri 9:30"."""
    if line.is_subject or line.kind in (Kind.PROSE, Kind.ROW):
        return range(0)
    own, title = [list(map(_comparable, each.words)) for each in (line, subject)]
    start, _, length = SequenceMatcher(None, own, title, autojunk=False).find_longest_match()
    end = start + length
    set_off = all(place in (0, len(line.words)) or line.words[place - 1].after for place in (start, end))
    return range(start, end) if set_off and length > len(subject.words) / 2 and end < len(line.words) else range(0)


def _comparable(word: Word) -> str:
    """The form by which words are compared, which is the same for "Canceled" and "Cancelled"."""
    return Role.CALLOFF if Role.CALLOFF in word.roles else word.key or word.text.lower()


def says_nothing(line: Line) -> bool:
    """Whether the line is only thanks, a farewell, standard text, or the "2." of a list."""
    words = line.words
    if line.kind is not Kind.PROSE or any(word.fact is FactKind.CODE for word in words):
        return False
    if has_role(words, {Role.BOILERPLATE}):
        return not (line.states and has_role(words, STATUS))
    if len(words) == 1 and _ITEM_NUMBER.fullmatch(words[0].text + words[0].after):
        return True
    if line.asks or has_role(words, _SERIOUS) or any(word.fact for word in words):
        return False
    content = sum(bool(word.key) and Role.PLEASANTRY not in word.roles for word in words)
    return has_role(words, {Role.PLEASANTRY}) and content <= _LONGEST_COURTESY
