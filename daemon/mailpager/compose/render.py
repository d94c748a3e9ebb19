"""Rendering writes out the chosen words, with gap marks and punctuation, and can cut them to fit a given room."""

import re
from bisect import bisect_right
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

from mailpager.compose.preparation.alphabet import Alphabet, capitalized
from mailpager.compose.preparation.lines import Line
from mailpager.compose.preparation.roles import Role
from mailpager.compose.preparation.words import Word
from mailpager.mail.model import Kind
from mailpager.text.facts import FactKind

_PAUSES = re.compile(r"[^()\"'<>]+")
_PLAIN_WORD = re.compile(r"(?:[^\W\d_]|[-' ])+\.?")  # unlike a name such as `run_models`
_SPELLED = frozenset({None, FactKind.DAY, FactKind.WEEKDAY})  # unlike a host, these may take a capital
_PAIRS = (("(", ")"), ('"', '"'), ("'", "'"))


@dataclass(frozen=True, slots=True)
class Excerpt:
    """An excerpt is the words of one line that an SMS shows."""

    line: Line
    shown: Sequence[int]  # their places, in order
    unmarked: Collection[int] = ()  # the places of left-out words that need no gap mark
    goes_on: bool = False  # it gets a gap mark at its end, because items of its list are left out
    more: int = 0  # how many, if they are counted in place of that mark
    clause_starts: Sequence[int] = ()  # where the line's main clauses begin, from the second on

    @classmethod
    def whole(cls, line: Line) -> "Excerpt":
        return cls(line, range(len(line.words)))

    def hides(self, start: int, end: int) -> bool:
        """Whether content is missing between these places."""
        return any(place not in self.unmarked and place not in self.shown for place in range(start, end))

    def stretches(self) -> Iterable[tuple[int, int, int]]:
        """The runs of shown words, in the form of `Sms.kept`."""
        for _, run in groupby(enumerate(self.shown), lambda pair: pair[1] - pair[0]):
            words = [self.line.words[place] for _, place in run]
            yield self.line.number, words[0].start, words[-1].end


@dataclass(frozen=True, slots=True)
class Renderer:
    gap: str
    short: bool = True  # use abbreviations
    gap_for_space: bool = False  # the published method writes `move^review`

    def write(self, excerpt: Excerpt) -> str:
        words, shown = excerpt.line.words, excerpt.shown
        if not shown:
            return ""
        mark = self.gap * excerpt.hides(0, shown[0])
        pieces = [mark, _unclosed(words[: shown[0]])[1]]
        for place, following in pairwise([*shown, len(words)]):
            word = words[place]
            text = word.short if self.short else word.text
            opens = place and place == shown[0] and not (mark or self.gap_for_space)
            if (
                opens
                and words[0].text.istitle()
                and word.fact in _SPELLED
                and _PLAIN_WORD.fullmatch(text)
                and text.islower()
            ):
                text = capitalized(text)
            if not text:  # a further word of an abbreviated phrase
                pieces[-1] = pieces[-1].rstrip(" ")
            ending = word.after
            if word.link_follows or following > place + 1:
                ending = self._across_gap(excerpt, place, following)
            elif following < len(words) and words[following].spaced:
                ending += " "
            if text != word.text and ending[:1] in (",", ":"):
                text = text.removesuffix(".")
            pieces += [word.before, text, ending.removeprefix(".") if text.endswith(".") else ending]
        text = "".join(pieces).rstrip(" ,;-" if shown[-1] < len(words) - 1 else " ").removesuffix(" -")
        body = text.rstrip(".,;")
        if excerpt.more:
            return f"{body} (+{excerpt.more})"
        return body + self.gap + text[len(body) :] if excerpt.goes_on and not body.endswith(self.gap) else text

    def join(self, excerpts: Sequence[Excerpt]) -> str:
        """The excerpts as one text, with punctuation between them."""
        texts = [self.write(excerpt) for excerpt in excerpts]
        closed = [_closed(text, excerpt.line) for text, excerpt in zip(texts[:-1], excerpts, strict=False)]
        last = [text[:-1] if self.gap and text.endswith(self.gap + ".") else text.rstrip(",;") for text in texts[-1:]]
        return " ".join(closed + last)

    def _across_gap(self, excerpt: Excerpt, place: int, following: int) -> str:
        """What stands between two shown words that have a gap between them."""
        words = excerpt.line.words
        word, gap = words[place], words[place + 1 : following]
        marked = word.link_follows or excerpt.hides(place + 1, following)
        own, carried = _pause(word), _pause(gap[-1]) if gap else ""
        leaves_clause = next((start for start in excerpt.clause_starts if place < start <= following), 0)
        clause_end = _pause(words[leaves_clause - 1]) if leaves_clause else ""
        if following == len(words):
            pause = "" if excerpt.line.is_subject and "?" not in carried else carried or own
            if leaves_clause and "?" in pause + clause_end:  # a question mark belongs to the clause that it ends
                pause = "?" if "?" in clause_end else "."
        elif leaves_clause:
            pause = clause_end or "," * (Role.CONNECTIVE not in words[following].roles)
        elif carried == "," and "," in own and not marked:
            pause = own.replace(",", "")
        else:
            pause = carried if carried.strip(",") and not own.strip(",") else own or carried
        closers, openers = _unclosed(gap)
        if not any(words[each].before for each in excerpt.shown if each <= place):
            closers = ""  # its opening bracket isn't shown, or it has none, as in "a)"
        mark = self.gap * marked
        ending = _PAUSES.sub("", word.after) + (closers + "?" + mark if "?" in pause else mark + closers + pause)
        if following == len(words):
            return ending
        spaced = words[following].spaced or (not word.spaced and word.text.isascii())
        return ending + " " * (spaced and not (self.gap_for_space and marked and not pause)) + openers


def _closed(text: str, line: Line) -> str:
    """The text with the punctuation that sets it off from a further passage."""
    if text.rstrip(")\"'").endswith((".", "!", "?", ":", ";", "。")) or text[-2:-1] == "?":
        return text
    return text.rstrip(",") + ("." if line.kind is Kind.PROSE else ";")


def _pause(word: Word) -> str:
    return "".join(_PAUSES.findall(word.after))


def _unclosed(gap: Sequence[Word]) -> tuple[str, str]:
    """The brackets and quotes in a gap whose partners stand before it, and those whose partners stand after it."""
    closers = openers = ""
    if any(word.before or word.after for word in gap):
        for opener, closer in _PAIRS:
            depth = sum(word.before.count(opener) - word.after.count(closer) for word in gap)
            closers += closer * (depth < 0)
            openers += opener * (depth > 0)
    return closers, openers


def fill(excerpts: Iterable[Excerpt], room: int, alphabet: Alphabet, renderer: Renderer) -> list[Excerpt]:
    """As many of the excerpts as fit, in the order given, and the first words of the next."""
    taken = []
    for excerpt in excerpts:
        head = first_words(excerpt, room, alphabet, renderer)
        taken += [head] if head.shown else []
        if len(head.shown) < len(excerpt.shown):
            break
        room -= alphabet.size(_closed(renderer.write(excerpt), excerpt.line)) + 1
    return taken


def first_words(excerpt: Excerpt, room: int, alphabet: Alphabet, renderer: Renderer) -> Excerpt:
    """The first words of an excerpt, as many as fit together with their closing punctuation."""

    def first(count: int) -> Excerpt:
        return replace(excerpt, shown=excerpt.shown[:count])

    def size(count: int) -> int:
        return alphabet.size(_closed(renderer.write(first(count)), excerpt.line))

    return first(bisect_right(range(1, min(len(excerpt.shown), max(room, 0)) + 1), room, key=size))
