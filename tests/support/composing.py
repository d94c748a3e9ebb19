"""Mails made of ready passages, so that the tests of composing don't depend on the reader."""

from dataclasses import replace
from functools import partial
from unittest.mock import patch

import numpy as np

from mailpager.compose.composer import GAP, compose, propose
from mailpager.compose.constraints.records import report_of
from mailpager.compose.preparation.abbreviations import abbreviated
from mailpager.compose.preparation.alphabet import Alphabet
from mailpager.compose.preparation.lines import SUBJECT, make_line
from mailpager.compose.render import Renderer
from mailpager.compose.search import candidates
from mailpager.compose.search.candidates import CandidateSearch, Limits
from mailpager.compose.style import HIGHEST_LEVEL, Style
from mailpager.encoder.runtime import shipped_encoder
from mailpager.mail.model import Kind, Mail, Passage
from mailpager.topics.verdict import Verdict

URGENT = Verdict(urgent=True)
CHAT = (
    "The garden has grown a great deal over the summer and the neighbours keep remarking on the roses.",
    "My brother has taken up the trumpet again, much to the dismay of everyone in his street.",
)


def mail_of(*passages, subject="Plans", name="Dana Whitfield", address="dana@example.org", **fields):
    made = tuple(passage if isinstance(passage, Passage) else Passage(passage) for passage in passages)
    return Mail(name, address, subject, made, **fields)


def sms_of(*passages, style=None, verdict=URGENT, **fields):
    return compose(mail_of(*passages, **fields), verdict, style or Style()).text


def candidates_of(*passages, style=None, verdict=URGENT, **fields):
    return [sms.text for sms in propose(mail_of(*passages, **fields), verdict, style or Style())]


class RandomDecoder:
    """A decoder that knows nothing, so that only the constraints keep the search from saying something false."""

    def __init__(self, seed, text, *_):
        chance = np.random.default_rng(seed)
        self.likely, self.needed = chance.random((2, len(text.words)))
        self._odds = chance.normal(seed % 3, 3, len(text.words))

    def start(self, count):
        return np.zeros(count)

    def choices(self, place, states, progress):
        return np.array([states, states + self._odds[place]])

    def after(self, place, states):
        return states


class SteeredDecoder(RandomDecoder):
    """A decoder that wants to show just the words in this stretch."""

    def __init__(self, stretch, text, *_):
        self.needed = np.zeros(len(text.words))
        self.likely = np.array([word.start in stretch and bool(word.key) for word in text.words]) / 10
        self._odds = [5 if word.start in stretch else -5 for word in text.words]


def shortened_to(wanted, sentence, language="en"):
    """The text that comes nearest to a part of the sentence."""
    stretch = range(sentence.index(wanted), sentence.index(wanted) + len(wanted))
    return shortenings_of(sentence, language=language, rooms=[300], decoders=[partial(SteeredDecoder, stretch)])[0]


def shortenings_of(*passages, language="en", rooms=(30, 45, 60, 75, 100, 300), level=HIGHEST_LEVEL, decoders=()):
    """The texts that the search proposes in these rooms, whatever the decoder says."""
    alphabet, renderer, texts = Alphabet(language), Renderer(GAP), []
    made = enumerate(mail_of(*passages).passages)
    lines = [make_line(number, passage.kind, passage.text, URGENT, alphabet) for number, passage in made]
    lines = [replace(line, words=abbreviated(line.words, alphabet, ())) for line in lines]
    subject = make_line(SUBJECT, Kind.FIELD, "", URGENT, alphabet)
    limits = Limits(alphabet, may_parse=level < HIGHEST_LEVEL, may_count=True)
    for decoder in decoders or [partial(RandomDecoder, seed) for seed in range(6)]:
        with patch.object(candidates, "Decoder", decoder):
            search = CandidateSearch(shipped_encoder(), [subject, *lines], report_of(lines, subject), limits)
        for room in rooms:
            found = search.propose(room, level, lambda excerpts, room=room: len(renderer.join(excerpts)) <= room)
            texts += [renderer.join(excerpts) for excerpts in found]
    return list(dict.fromkeys(texts))
