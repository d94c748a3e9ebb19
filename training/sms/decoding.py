"""The decoder learns the best SMS and the ratings, either alone or together with the encoder."""

import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import torch
from torch import Tensor

from mailpager.compose.preparation.abbreviations import abbreviated
from mailpager.compose.preparation.alphabet import Alphabet
from mailpager.compose.search import decoder
from mailpager.compose.search.reading import places_read, read_words, word_tokens
from mailpager.encoder.runtime import Encoder
from mailpager.encoder.tokens import Tokenizer
from mailpager.text import gsm
from training.encoder.network import Item
from training.encoder.words import Words, item_of, means_of
from training.sms.examples import MailExample, Shown
from training.sms.network import Labels, Network, Sample
from training.sms.ratings import RatedSms

SMS_WEIGHT = 0.25  # against the encoder's other losses
BATCH, WARM_UP = 16, 100  # mails, and steps
ANSWERS = (1.0, 0.5, -1.0)  # what a point of the rating, the main point and misleading each count
LEAST_READ = 0.9  # the share of a best SMS that must stand in the lines that the encoder reads


def samples_of(mails: Iterable[MailExample], encoder: Encoder) -> list[tuple[MailExample, Sample]]:
    """The mails that have an SMS to learn from."""
    pairs = ((mail, _sample_of(mail, encoder)) for mail in mails if mail.best or mail.rated)
    return [(mail, sample) for mail, sample in pairs if sample.best or sample.rated]


def _sample_of(mail: MailExample, encoder: Encoder) -> Sample:
    alphabet = Alphabet(mail.language)
    lines = [replace(each.line, words=abbreviated(each.line.words, alphabet, ())) for each in mail.lines]
    text, means, embeddings = read_words(encoder, lines, alphabet)
    read = [each for each in mail.lines if each.line.number in text.starts]
    needed = np.concatenate([each.needed for each in read]) > 0 if mail.has_facts else None

    def labels(sms: Shown, room: int, rating: float = 0.0) -> Iterator[Labels]:
        shown = np.array([n in sms.get(line.number, ()) for line in text.lines for n in range(len(line.words))])
        if shown.any() and shown.sum() >= LEAST_READ * sum(map(len, sms.values())):
            yield Labels(shown, room, rating)

    best = [each for room, sms in mail.best.items() for each in labels(sms, room)]
    rated = [each for sms, shown in mail.rated for each in labels(shown, _room_of(sms), np.dot(ANSWERS, sms[1:]))]
    inputs = (each.astype(np.float16) for each in (means, embeddings, decoder.features_of(text)))
    return Sample(text, *inputs, needed, best, rated)


def _room_of(sms: RatedSms) -> int:
    return gsm.capacity(1, ucs2=False) - len(sms.text.partition(": ")[0])


def batches_of(samples: Sequence[Sample], chance: random.Random) -> list[Sequence[Sample]]:
    ordered = sorted(chance.sample(samples, len(samples)), key=lambda sample: len(sample.means))
    batches = [ordered[start : start + BATCH] for start in range(0, len(ordered), BATCH)]
    return chance.sample(batches, len(batches))


def fit(network: Network, samples: Sequence[Sample], epochs: int, learning_rate: float) -> None:
    """Train the decoder alone."""
    chance, steps = random.Random(0), epochs * (len(samples) // BATCH + 1)
    optimizer = torch.optim.AdamW(network.parameters(), learning_rate, weight_decay=0.1, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda step: min((step + 1) / WARM_UP, 1 - step / steps))
    network.train()
    for batch in (batch for _ in range(epochs) for batch in batches_of(samples, chance)):
        (network.loss(batch, chance) / BATCH).backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 10)
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()


class Decoding:
    """The task in which the encoder learns the words' odds and, through the decoder, whole SMS."""

    name, outputs, prior = Words.name, Words.outputs, Words.prior

    def __init__(self, mails: Iterable[tuple[MailExample, Sample]], network: Network, tokenizer: Tokenizer) -> None:
        self._network, self._items = network, []
        for mail, sample in mails:
            if item := item_of(mail, mail.lines, tokenizer):
                places = places_read(sample.text, word_tokens(tokenizer, sample.text.lines))
                self._items.append((item, sample, torch.tensor(places)))

    def items(self, chance: random.Random) -> Iterator[Item]:
        for item, sample, places in self._items:
            yield item._replace(further_loss=partial(self._loss, item.tokens.spans, sample, places, chance))

    def _loss(
        self, spans: list[slice], sample: Sample, places: Tensor, chance: random.Random, states: Tensor
    ) -> Tensor:
        means = torch.zeros(sample.means.shape).index_copy(0, places, means_of(states, spans))
        return SMS_WEIGHT * self._network.loss([sample._replace(means=means)], chance)
