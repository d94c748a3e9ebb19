"""An example is a labelled mail, split into lines as the composer does it, with the labels of each line and word."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, groupby, product
from pathlib import Path
from typing import NamedTuple

from mailpager.compose.header import clean_subject
from mailpager.compose.preparation.abbreviations import abbreviated
from mailpager.compose.preparation.alphabet import Alphabet
from mailpager.compose.preparation.lines import SUBJECT, Line, body_lines, make_line
from mailpager.compose.preparation.needless import without_repeats
from mailpager.compose.preparation.words import Word
from mailpager.mail.model import Kind
from mailpager.mail.reader import read
from mailpager.text.languages import shipped_languages
from mailpager.topics.verdict import Verdict
from training import corpus
from training.sms import ratings
from training.sms.ratings import Rated, RatedSms

SHORTEST = 150  # characters of a mail
ROOM = 150  # for the subject and the text of a best SMS, unless it names another
STATUS_COUNT = 2.0  # an SMS that misses the status misleads, where one that misses the place only falls short
_PIECE = re.compile(r"[^\W\d_]+|\d+")
_SPELLED = re.compile(r"[^\W_]+|&")

Shown = Mapping[int, Sequence[int]]  # the places of the words that an SMS shows, by the number of their line


@dataclass(frozen=True)
class LineExample:
    line: Line
    relevant: bool
    needed: list[float]  # for each word: how much it counts as a labelled fact, or 0
    shown: list[int]  # the places of the words in the best SMS
    gaps: list[tuple[int, int, str]]  # the start, end and verdict of those that were judged


@dataclass(frozen=True)
class MailExample:
    labelled: corpus.Labelled
    language: str
    lines: list[LineExample]  # the subject first
    best: dict[int, Shown]  # by room
    main_point: int | None  # the number of that line
    rated: list[tuple[RatedSms, Shown]]

    @property
    def has_facts(self) -> bool:
        return bool(self.labelled.row.get("facts"))


class _Placed(NamedTuple):
    shown: list[int]
    gaps: list[tuple[int, int, str]]


def sms_examples(evaluation: Path, uses_round: Callable[[str], bool]) -> list[MailExample]:
    """The mails that the SMS is learned from, each with its last ratings of the rounds used."""
    mails = [mail for mail in corpus.for_sms(evaluation) if not mail.for_sms_trials and len(mail.text) >= SHORTEST]
    rated = {each.mail.key: each for each in ratings.load(mails) if uses_round(each.round)}
    labelled = (m for m in mails if m.best or m.best_in or m.gaps or m.row.get("facts") or m.key in rated)
    return [example_of(mail, rated.get(mail.key)) for mail in labelled]


def example_of(labelled: corpus.Labelled, rated: Rated | None = None) -> MailExample:
    mail = read(labelled.raw, [labelled.language] if labelled.language else shipped_languages())
    alphabet, verdict = Alphabet(mail.language), Verdict(urgent=True)
    texts = {SUBJECT: clean_subject(mail, "", alphabet)} | {n: passage.text for n, passage in enumerate(mail.passages)}
    subject = make_line(SUBJECT, Kind.FIELD, texts[SUBJECT], verdict, alphabet)
    body = without_repeats(body_lines(mail, verdict, alphabet), subject, "", mail.language)
    lines = [subject, *body]
    placed = {line.number: each for line, each in zip(lines, _placed(labelled, lines, texts), strict=True)}

    sentences = ["".join(_pieces(text)) for each in labelled.topics.values() for text in each]
    likely = [line for line in body if placed[line.number].shown]
    topical = [line for line in body if _overlaps("".join(_pieces(texts[line.number])), sentences)]
    needed: dict[int, float] = {}
    relevant: set[int] = set()
    for fact in labelled.row.get("facts", ()):
        kind, _, text = fact.partition(":")
        value = _pieces(text)
        # A fact that stands in the subject is not needed in the text.
        for line, word in next(filter(None, (_find(value, each) for each in ([subject], likely, topical, body))), []):
            needed[id(word)] = STATUS_COUNT if kind == "status" else 1.0
            relevant.add(line.number)
    relevant = relevant or {line.number for line in topical}

    examples = [
        LineExample(
            line,
            line.number in relevant,
            [needed.get(id(word), 0.0) for word in line.words],
            *placed[line.number],
        )
        for line in lines
    ]
    wanted = rated and _pieces(rated.main_point)
    main_point = next((line.number for line in lines if _pieces(texts[line.number]) == wanted), None)
    short = [replace(line, words=abbreviated(line.words, alphabet, ())) for line in lines] if rated else []
    candidates = [(sms, shown_in(sms.text, short)) for sms in rated.candidates] if rated else []
    best = {
        room: {
            line.number: each.shown
            for line, each in zip(lines, _placed(replace(labelled, best=spans), lines, texts), strict=True)
        }
        for room, spans in ({ROOM: labelled.best} | labelled.best_in).items()
        if spans
    }
    return MailExample(labelled, mail.language, examples, best, main_point, candidates)


def shown_in(sms: str, lines: Sequence[Line]) -> Shown:
    """The words that spell most of an SMS, in the fewest runs. Its sender, and a count such as `(+3)`, match none."""
    wanted = _SPELLED.findall(sms.partition(": ")[2].lower())
    # The best score and its words, by how much of the SMS is spelled and whether the last word is shown.
    best: dict[tuple[int, bool], tuple[float, tuple[tuple[int, int], ...]]] = {(0, False): (0, ())}
    for line in lines:
        for place, word in enumerate(line.words):
            forms, steps = {tuple(_SPELLED.findall(text.lower())) for text in (word.text, word.short)}, []
            for (done, is_shown), (score, words) in best.items():
                steps.append(((done, False), (score, words)))
                for form, start in product(forms, range(done, done + (2 if done else 6))):
                    if tuple(wanted[start : start + len(form)]) == form and (form or (is_shown and start == done)):
                        gain = len(form) + 0.01 - 0.3 * (not is_shown)
                        steps.append(((start + len(form), True), (score + gain, (*words, (line.number, place)))))
            best = dict(sorted(steps, key=lambda step: step[1][0]))
    return {number: [place for _, place in own] for number, own in groupby(max(best.values())[1], lambda at: at[0])}


def _placed(labelled: corpus.Labelled, lines: list[Line], texts: dict[int, str]) -> Iterator[_Placed]:
    """The reader changes spaces and signs, so a passage is found in the mail by its letters and digits alone."""
    letters, counts = _letters(labelled.text)
    kept = {at for start, end in labelled.best for at in range(counts[start], counts[end])}
    read_to = 0
    for line in lines:
        own, own_counts = _letters(texts[line.number])
        if (offset := letters.find(own, read_to)) < 0:
            yield _Placed([], [])
            continue
        read_to = offset + len(own)
        spans = [range(offset + own_counts[word.start], offset + own_counts[word.end]) for word in line.words]
        # A sign such as `&` or `->` has no letters. It stays between two words that do.
        stays = [False, *(not kept.isdisjoint(span) for span in spans), False]
        shown = [n for n, span in enumerate(spans) if stays[n + 1] or (not span and stays[n] and stays[n + 2])]
        starts = {span.start: place for place, span in enumerate(spans) if span}
        ends = {span.stop: place + 1 for place, span in enumerate(spans) if span}
        judged = ((counts[start], counts[end], verdict) for start, end, verdict in labelled.gaps)
        yield _Placed(shown, [(starts[a], ends[b], verdict) for a, b, verdict in judged if a in starts and b in ends])


def _letters(text: str) -> tuple[str, list[int]]:
    """The letters and digits of a text, and how many of them stand before each of its characters."""
    return "".join(filter(str.isalnum, text)), list(accumulate(map(str.isalnum, text), initial=0))


def _pieces(text: str) -> list[str]:
    return [piece.lstrip("0") for piece in _PIECE.findall(text.lower())]


def _overlaps(passage: str, sentences: list[str]) -> bool:
    return any(passage in sentence or (len(sentence) > 10 and sentence in passage) for sentence in sentences)


def _find(value: list[str], lines: Sequence[Line]) -> list[tuple[Line, Word]]:
    """The words that spell a fact, wherever the lines have it."""
    found = []
    for line in lines:
        pieces = [(piece, word) for word in line.words for piece in _pieces(word.text)]
        for start in range(len(pieces)):
            run = pieces[start : start + len(value)]
            if [piece for piece, _ in run] == value:
                found += [(line, word) for _, word in run]
    return found
