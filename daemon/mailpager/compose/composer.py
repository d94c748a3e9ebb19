"""The composer turns a mail into its SMS. A mail that fits is sent whole, and a longer one goes through these stages:

1. `header` and `preparation` name the sender, and split the subject and the passages into lines of words.
2. `search.reading` has the encoder read them.
3. `constraints` says which word needs which other one, so that no deletion changes the meaning.
4. `search.beam` tries ways of deleting words that obey those and `search.wishes`, and `search.decoder` rates them.
5. `search.candidates` orders the results by their ratings, and `render` writes out the best one that fits.

`paper` is the published method, which replaces stages 2 to 5. It also serves if the encoder can't be loaded.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import islice
from typing import NamedTuple

from mailpager.compose import paper
from mailpager.compose.constraints.records import report_of
from mailpager.compose.grammar.tree import trees_of
from mailpager.compose.header import arrange, clean_subject, name_sender
from mailpager.compose.preparation.abbreviations import abbreviated
from mailpager.compose.preparation.alphabet import Alphabet
from mailpager.compose.preparation.lines import (
    SUBJECT,
    Line,
    body_lines,
    by_rating,
    is_read_whole,
    make_line,
    without_secrets,
)
from mailpager.compose.preparation.needless import repeated_title, without_repeats
from mailpager.compose.preparation.roles import Role
from mailpager.compose.render import Excerpt, Renderer, fill, first_words
from mailpager.compose.search import decoder
from mailpager.compose.search.candidates import CandidateSearch, Limits
from mailpager.compose.sms import Sms, SmsTexts
from mailpager.compose.style import HIGHEST_LEVEL, LAYOUT, Style
from mailpager.encoder.runtime import shipped_encoder
from mailpager.mail.model import Kind, Mail
from mailpager.text import gsm
from mailpager.topics.codes import sign_in_codes
from mailpager.topics.verdict import Verdict

GAP = "*"  # it takes one septet, and readers understand it without an explanation
MOST_CANDIDATES = 24
MOST_SEQUELS = 10
_NOTE_ROOM = 32  # for " (mail 2027-01-12 12:00)", or " (no OK from ana) (reply OK)"
_SHORT_SUBJECT = 2  # words; so short a subject would be hard to recognise if it were abbreviated
_SUBJECT_SHARE = 0.4  # of the room, for the published method and for mail in an unknown language


class _Frame(NamedTuple):
    """A frame is what one text is written into."""

    layout: str
    sender: str
    room: int
    is_reserve: bool = False  # its text is seldom sent, so it gets a quicker search


class _Candidate(NamedTuple):
    sms: Sms
    excerpts: list[Excerpt]


_BRIEF = _Frame("{subject}: {text}", "", 48, is_reserve=True)  # so that a digest names about three


def compose(mail: Mail, verdict: Verdict, style: Style, reserved: int = 0) -> Sms:
    """One SMS of `style.parts` parts at most, in which `reserved` characters stay free."""
    composition = _Composition(mail, verdict, style)
    return composition.best(composition.frame(reserved)).sms


def propose(mail: Mail, verdict: Verdict, style: Style, reserved: int = 0) -> list[Sms]:
    """The candidates for that SMS, the best first. A mail that fits has only one."""
    composition = _Composition(mail, verdict, style)
    return [candidate.sms for candidate in islice(composition.candidates(composition.frame(reserved)), MOST_CANDIDATES)]


def compose_texts(mail: Mail, verdict: Verdict, style: Style, reserved: int = 0) -> SmsTexts:
    """The SMS, and all else that may later be sent of the mail."""
    composition = _Composition(mail, verdict, style)
    full, excerpts = composition.best(composition.frame(reserved))
    shorter = composition.frame(_NOTE_ROOM)._replace(is_reserve=True)
    short = "" if gsm.length(full.text) <= shorter.room else composition.best(shorter).sms.text
    brief = composition.best(_BRIEF).sms.text
    return SmsTexts(full.text, short, brief, full.sender, tuple(_sequels(composition, excerpts)))


def _sequels(composition: "_Composition", excerpts: list[Excerpt]) -> list[str]:
    """The passages that the SMS left out or cut into, in full and in order, as further single SMS."""
    shown = {excerpt.line.number for excerpt in excerpts if _hides_nothing(excerpt, composition.subject)}
    rest = [
        Excerpt.whole(line)
        for line in (composition.subject, *composition.body)
        if line.words and line.number not in shown
    ]
    renderer, room, texts = Renderer(composition.gap, short=False), composition.alphabet.room(1), list[str]()
    while rest and len(texts) < MOST_SEQUELS:
        taken = fill(rest, room, composition.alphabet, renderer)
        if len(taken) > 1 and len(taken[-1].shown) < len(rest[len(taken) - 1].shown):
            taken.pop()  # the next SMS may hold it whole
        texts += [composition.alphabet.spell(renderer.join(taken))] if taken else []
        # A word that is longer than an SMS is skipped.
        done, count = (len(taken) - 1, len(taken[-1].shown)) if taken else (0, 1)
        remainder = replace(rest[done], shown=rest[done].shown[count:])
        rest = [remainder] * bool(remainder.shown) + rest[done + 1 :]
    return texts


def warm_up(languages: Iterable[str]) -> None:
    """Load these languages' parsers and the decoder, so that the first alert doesn't wait for them."""
    decoder.weights()
    for language in languages:
        trees_of([make_line(0, Kind.PROSE, language, Verdict(urgent=False), Alphabet(language))], language)


class _Composition:
    """The composition of one mail, which is prepared once for the texts of all sizes."""

    def __init__(self, mail: Mail, verdict: Verdict, style: Style) -> None:
        mail = without_secrets(mail, verdict)
        self._style, self._mail, self._may_parse = style, mail, style.parses and mail.may_parse
        self._codes = sign_in_codes(mail) if verdict.shows_codes else ()
        self.alphabet = alphabet = _alphabet(mail, verdict, style)
        gap, level = (paper.GAP, paper.LEVEL) if style.method == "paper" else (GAP, HIGHEST_LEVEL)
        self.gap = gap if style.gap is None else style.gap
        self._level = level if style.max_level is None else style.max_level
        self._sender = name_sender(mail, style.aliases, alphabet, doubted=verdict.sender_doubted)
        subject = clean_subject(mail, self._sender, alphabet)
        self.subject = make_line(SUBJECT, Kind.FIELD, subject, verdict, alphabet)
        self._lines = body_lines(mail, verdict, alphabet)
        self.body = without_repeats(self._lines, self.subject, self._sender, mail.language)

    def frame(self, reserved: int) -> _Frame:
        """The frame that the style gives. A layout or a name that would crowd out the text is replaced."""
        frame = _Frame(self._style.layout or LAYOUT, self._sender, self.alphabet.room(self._style.parts) - reserved)
        if self._spare(frame) < frame.room // 8:
            frame = frame._replace(layout=LAYOUT)
        return frame if self._spare(frame) > 0 else frame._replace(sender="")

    def best(self, frame: _Frame) -> _Candidate:
        return next(self.candidates(frame))

    def candidates(self, frame: _Frame) -> Iterator[_Candidate]:
        """The candidates by falling rating."""
        in_full, short = Renderer(self.gap, short=False), Renderer(self.gap)
        lines, room = [line for line in (self.subject, *self.body) if line.words], self._spare(frame)
        if self._style.method != "paper" and sum(len(word.text) for line in lines for word in line.words) <= 2 * room:
            whole = [_without_title(line, self.subject) for line in lines]
            if self._fits(whole, frame, in_full):
                yield self._candidate(whole, frame, in_full)
                return
        if self._mail.foreign or self._style.method == "paper" or not lines or not self._search:
            yield self._candidate_without_search(frame)
            return
        found, fits = False, partial(self._fits, frame=frame, renderer=short)
        for level in dict.fromkeys([self._level, HIGHEST_LEVEL]):  # deeper cuts are better than no text
            for excerpts in self._search.propose(room, level, fits, brief=frame is _BRIEF, quick=frame.is_reserve):
                if level == HIGHEST_LEVEL or any(not excerpt.line.is_subject for excerpt in excerpts):
                    spelled = not self._style.abbreviations and self._fits(excerpts, frame, in_full)
                    yield self._candidate(excerpts, frame, in_full if spelled else short)
                    found = True
            if found:
                return
        # If no candidate fits, a plain cut is better than an empty SMS.
        first = Excerpt.whole(self._abbreviated(lines[0]))
        yield self._candidate(fill([first], room, self.alphabet, short), frame, short)

    @cached_property
    def _search(self) -> CandidateSearch | None:
        if not (encoder := shipped_encoder()):
            return None
        report = report_of(self._lines, self.subject)
        # The line that opens a record stays even if it repeats the subject, since the record's fields need it.
        useful = {line.number for line in (*self.body, *(record[0] for record in report.records))} - report.idle
        body = (_without_event_title(line, self.subject) for line in self._lines if line.number in useful)
        lines = list(map(self._abbreviated, (self.subject, *body)))
        limits = Limits(self.alphabet, self._may_parse, is_read_whole(self._mail), self._codes)
        return CandidateSearch(encoder, lines, report, limits)

    def _candidate_without_search(self, frame: _Frame) -> _Candidate:
        """The subject within its share of the room, and then the published method's extract or the first words."""
        renderer, room = Renderer(self.gap, short=False), self._spare(frame)
        share = int(room * _SUBJECT_SHARE) if self.body else room
        subject = first_words(Excerpt.whole(self.subject), share, self.alphabet, renderer)
        room -= self.alphabet.size(renderer.write(subject))
        if self._mail.foreign:
            excerpts = fill(map(Excerpt.whole, self.body), room, self.alphabet, renderer)
        else:
            body = list(map(self._abbreviated, self.body))
            excerpts, renderer = paper.extract(body, room, self.alphabet, self.gap, self._level, self._may_parse)
        return self._candidate([subject, *excerpts], frame, renderer)

    def _candidate(self, excerpts: list[Excerpt], frame: _Frame, renderer: Renderer) -> _Candidate:
        kept = [stretch for excerpt in excerpts if not excerpt.line.is_subject for stretch in excerpt.stretches()]
        text, sender = map(self.alphabet.spell, (_write(excerpts, frame, renderer), frame.sender))
        return _Candidate(Sms(text, sender, tuple(kept)), excerpts)

    def _abbreviated(self, line: Line) -> Line:
        if not self._level or (line.is_subject and len(line.words) <= _SHORT_SUBJECT):
            return line
        return replace(line, words=abbreviated(line.words, self.alphabet, self._style.abbreviations))

    def _spare(self, frame: _Frame) -> int:
        """The room for subject and text together."""
        subject = "x" * bool(self.subject.words)
        return frame.room - self.alphabet.size(arrange(frame.layout, frame.sender, subject, "x")) + 1 + len(subject)

    def _fits(self, excerpts: Sequence[Excerpt], frame: _Frame, renderer: Renderer) -> bool:
        return self.alphabet.size(_write(excerpts, frame, renderer)) <= frame.room


def _write(excerpts: Sequence[Excerpt], frame: _Frame, renderer: Renderer) -> str:
    subject = "".join(renderer.write(excerpt) for excerpt in excerpts if excerpt.line.is_subject)
    text = renderer.join([excerpt for excerpt in excerpts if not excerpt.line.is_subject])
    if text and not subject.endswith(".."):
        subject = subject.rstrip(".,;")
    return arrange(frame.layout, frame.sender, subject, text) or "-"  # a modem refuses an empty SMS


def _alphabet(mail: Mail, verdict: Verdict, style: Style) -> Alphabet:
    likely = [mail.subject, *(mail.passages[number].text for number in by_rating(mail, verdict)[:4])]
    ucs2 = not style.ascii_only and gsm.needs_ucs2(" ".join(text[:150] for text in likely))
    return Alphabet(mail.language, ucs2, style.ascii_only)


def _without_title(line: Line, subject: Line) -> Excerpt:
    title = repeated_title(line, subject)
    return Excerpt(line, [place for place in range(len(line.words)) if place not in title], title)


def _without_event_title(line: Line, subject: Line) -> Line:
    if line.kind is not Kind.EVENT:
        return line
    return replace(line, words=[line.words[place] for place in _without_title(line, subject).shown])


def _hides_nothing(excerpt: Excerpt, subject: Line) -> bool:
    missing = (word for place, word in enumerate(excerpt.line.words) if place not in excerpt.shown)
    known = set() if excerpt.line.is_subject else subject.keys
    return all(not word.key or word.key in known or Role.FILLER in word.roles for word in missing)
