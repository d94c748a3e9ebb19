"""A line is the subject or one passage of a mail, split into words."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import accumulate

import numpy as np

from mailpager.compose.preparation.alphabet import Alphabet
from mailpager.compose.preparation.roles import DECISIVE, Role, role_finder
from mailpager.compose.preparation.words import Word, has_role, split_words
from mailpager.mail.model import Kind, Mail
from mailpager.text.facts import FactKind
from mailpager.text.secrets import blanked
from mailpager.topics.lists.lexicon import lexicon
from mailpager.topics.verdict import Rating, Verdict

SUBJECT = -1
# Of a longer mail, the best-rated passages are read. This bounds the time.
MOST_PASSAGES = 150
MOST_WORDS = 1200
OPENING = 3  # passages that are read whatever their rating
_LONGEST_LABEL = 4  # words
_LONGEST_HEADING = 20  # characters


@dataclass(frozen=True, slots=True)
class Line:
    number: int  # of the passage, or SUBJECT
    kind: Kind
    words: list[Word]
    rating: Rating

    @property
    def is_subject(self) -> bool:
        return self.number == SUBJECT

    @property
    def keys(self) -> set[str]:
        return {word.key for word in self.words if word.key}

    @property
    def asks(self) -> bool:
        return any("?" in word.after for word in self.words)

    @property
    def states(self) -> bool:
        """Whether the line is a statement, unlike "Is it cancelled?" and "Tell me if it is cancelled"."""
        return not self.asks and not has_role(self.words, {Role.CONDITION, Role.ASKING})

    @property
    def label(self) -> str:
        return " ".join(word.text for word in self.words[: self.label_length]) if self.kind is not Kind.PROSE else ""

    @property
    def label_length(self) -> int:
        return label_length(self.words)


class Text:
    """A text is some lines of a mail, the subject first, as one row of words."""

    def __init__(self, lines: list[Line], alphabet: Alphabet) -> None:
        self.lines = lines
        self.words = [word for line in lines for word in line.words]
        self.numbers = np.array([line.number for line in lines for _ in line.words], np.intp)  # of each word's line
        starts = accumulate((len(line.words) for line in lines), initial=0)
        self.starts = {line.number: start for line, start in zip(lines, starts, strict=False)}
        # Each word's size includes its punctuation and a space.
        sizes = (alphabet.size(word.before + word.short + word.after) + bool(word.short) for word in self.words)
        self.sizes = np.fromiter(sizes, np.float32)

    def places(self, line: Line, own: Iterable[int] | None = None) -> list[int]:
        """Where these words of the line stand in the text. By default, all of them."""
        return [self.starts[line.number] + place for place in (range(len(line.words)) if own is None else own)]


def label_length(words: list[Word]) -> int:
    """The number of words in the `Key:` or `key =` before a value, or 0."""
    opening = enumerate(words[: min(_LONGEST_LABEL, len(words) - 1)], 1)
    return next((n for n, word in opening if word.after.endswith(":") or word.text == "="), 0)


def without_secrets(mail: Mail, verdict: Verdict) -> Mail:
    """The mail with its secrets blanked. It is read as one text, as a secret may stand on the line after its name."""
    texts = [mail.subject, *(passage.text for passage in mail.passages)]
    whole = blanked("\n".join(texts), verdict.hidden_codes, sign_in_codes=not verdict.shows_codes)
    starts = accumulate((len(text) + 1 for text in texts), initial=0)
    subject, *body = (whole[start : start + len(text)] for start, text in zip(starts, texts, strict=False))
    passages = tuple(replace(passage, text=text) for passage, text in zip(mail.passages, body, strict=True))
    return replace(mail, subject=subject, passages=passages)


def make_line(number: int, kind: Kind, text: str, verdict: Verdict, alphabet: Alphabet) -> Line:
    words = split_words(text, alphabet)
    look_up = lexicon(alphabet.language).word
    for word in words:
        if word.fact and word.fact is not FactKind.WEEKDAY:
            word.key = word.text.lower()
        elif not (entry := look_up(word.text[:40].lower())).common or not word.roles.isdisjoint(DECISIVE):
            word.key = entry.stem
    return Line(number, kind, words, rating_of(verdict, number))


def rating_of(verdict: Verdict, number: int) -> Rating:
    return verdict.ratings[number] if 0 <= number < len(verdict.ratings) else Rating()


def body_lines(mail: Mail, verdict: Verdict, alphabet: Alphabet) -> list[Line]:
    """The passages that hold words, in order."""
    lines, count = [], 0
    numbers = by_rating(mail, verdict)
    if not is_read_whole(mail):  # a heading such as "Resolved" changes the meaning of all below it, so it comes first
        numbers.sort(key=lambda number: not _may_head(mail.passages[number].text, alphabet.language))
    for number in numbers[:MOST_PASSAGES]:
        passage = mail.passages[number]
        line = make_line(number, passage.kind, passage.text, verdict, alphabet)
        if line.words and not _only_points_to_link(line):
            lines.append(line)
        if (count := count + len(line.words)) > MOST_WORDS:
            break
    return sorted(lines, key=lambda line: line.number)


def is_read_whole(mail: Mail) -> bool:
    return len(mail.passages) <= MOST_PASSAGES and sum(len(each.text.split()) for each in mail.passages) <= MOST_WORDS


def _may_head(text: str, language: str) -> bool:
    pieces = re.findall(r"\w+", text.lower()) if len(text) <= _LONGEST_HEADING else []
    return any(roles & {Role.TROUBLE, Role.RESOLVED} for roles in role_finder(language).find(pieces))


def by_rating(mail: Mail, verdict: Verdict) -> list[int]:
    return sorted(range(len(mail.passages)), key=lambda number: (number >= OPENING, -rating_of(verdict, number).score))


def _only_points_to_link(line: Line) -> bool:
    """Whether the line says nothing once its link is removed, like `Details: LINK`."""
    words = line.words
    says_something = any(word.fact for word in words) or has_role(words, DECISIVE | {Role.URGENCY})
    return any(word.link_follows for word in words) and len(line.keys) <= 2 and not says_something
