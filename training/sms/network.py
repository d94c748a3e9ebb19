"""The decoder in PyTorch. `compose/search/decoder.py` runs the same network, one word at a time."""

import random
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, layer_norm, pad, relu

from mailpager.compose.constraints.needs import Flags
from mailpager.compose.preparation.lines import Text
from mailpager.compose.search.decoder import Progress, sizes_still_wanted
from mailpager.encoder.runtime import Floats

WORDS, MEMORY, DROPOUT = 192, 128, 0.25
SIDE_TASKS = 0.3  # how much the answers count that don't depend on the SMS so far
RATINGS = 6.0  # how much a squared error of one point counts
LIKELIHOOD_POINTS, WORTH_POINTS = 0.05, 0.1  # of a reader's rating, for each unit of the decoder's two answers
_USUAL_ROOMS = range(100, 200)


class Labels(NamedTuple):
    """The labels of one SMS."""

    shown: Flags
    room: int
    rating: float = 0.0


class Sample(NamedTuple):
    """A sample is a mail as the decoder gets it, with what is known of its SMS."""

    text: Text
    means: Floats
    embeddings: Floats
    features: Floats
    needed: Flags | None  # the words of the labelled facts
    best: list[Labels]
    rated: list[Labels]


class Network(nn.Module):
    def __init__(self, example: Sample) -> None:
        super().__init__()
        self.drop = nn.Dropout(DROPOUT)
        self.inputs = nn.Linear(2 * example.means.shape[1] + example.features.shape[1], WORDS)
        self.reader = nn.LSTM(WORDS, WORDS // 2, batch_first=True, bidirectional=True)
        self.memory = nn.LSTM(WORDS, MEMORY, batch_first=True)
        self.alone, self.own, self.keys = (nn.Linear(WORDS, size) for size in (2, MEMORY, MEMORY))
        self.query, self.progress = nn.Linear(MEMORY, MEMORY), nn.Linear(9, MEMORY)
        self.hidden, self.output = nn.Linear(MEMORY, MEMORY // 2), nn.Linear(MEMORY // 2, 1)
        self.judging, self.worth = nn.Linear(MEMORY, MEMORY // 2), nn.Linear(MEMORY // 2, 2)
        nn.init.zeros_(self.worth.weight)
        nn.init.zeros_(self.worth.bias)

    def read(self, samples: Sequence[Sample]) -> Tensor:
        """The state of each word. The mails have about the same length."""
        means, embeddings, features = (_padded([each[field] for each in samples]) for field in (1, 2, 3))
        inputs = self.drop(torch.cat([means, layer_norm(embeddings, embeddings.shape[-1:])], -1))
        words = relu(self.inputs(torch.cat([inputs, features], -1)))
        return self.drop(words + self.reader(self.drop(words))[0])

    def follow(self, words: Tensor, ways: Sequence[tuple[int, Text, Labels]]) -> tuple[Tensor, Tensor]:
        """The log probability and the worth of each SMS, which is given with the number and the text of its mail."""
        mails, shown = [number for number, _, _ in ways], _padded([sms.shown for _, _, sms in ways], words.shape[1])
        likely = self.alone(words)[..., 0].detach().sigmoid().numpy()
        progress = _padded([_progress(text, sms, likely[number]) for number, text, sms in ways], words.shape[1])
        places = _padded([np.flatnonzero(sms.shown) for _, _, sms in ways]).long()
        memories = pad(self.memory(words[torch.tensor(mails)[:, None], places])[0], (0, 0, 1, 0))
        queries = self.query(memories).take_along_dim((shown.cumsum(1) - shown).long()[..., None], 1)
        inner = relu(self.own(words)[mails] + queries * (1 + self.keys(words)[mails]) + self.progress(progress))
        odds = self.output(relu(self.hidden(inner)) + inner[..., : MEMORY // 2])[..., 0]
        worth = self.worth(relu(self.judging(inner))).take_along_dim(shown.long()[..., None], 2)[..., 0]
        counts = _padded([np.ones_like(sms.shown) for _, _, sms in ways], words.shape[1])
        return -binary_cross_entropy_with_logits(odds, shown, counts, reduction="none").sum(1), (worth * counts).sum(1)

    def loss(self, samples: Sequence[Sample], chance: random.Random) -> Tensor:
        words = self.read(samples)
        loss, alone = torch.zeros(()), self.alone(words)
        for sample, odds in zip(samples, alone, strict=True):
            usual = [(0, sms.shown) for sms in sample.best if sms.room in _USUAL_ROOMS]
            for column, truth in (*usual, *([] if sample.needed is None else [(1, sample.needed)])):
                own = odds[: len(truth), column]
                loss = loss + SIDE_TASKS * binary_cross_entropy_with_logits(
                    own, torch.tensor(truth).float(), reduction="sum"
                )
        best = [
            (n, each.text, _tightened(sms, each.text, chance)) for n, each in enumerate(samples) for sms in each.best
        ]
        rated = [(n, each.text, sms) for n, each in enumerate(samples) for sms in each.rated]
        likelihoods, worths = self.follow(words, best + rated)
        # The ratings teach only the worth, so that the probabilities stay those of the best SMS.
        guesses = (LIKELIHOOD_POINTS * likelihoods.detach() + WORTH_POINTS * worths)[len(best) :]
        errors = guesses - torch.tensor([sms.rating for _, _, sms in rated])
        # Ratings compare only within one mail.
        for own in errors.split([len(each.rated) for each in samples]):
            loss = loss + RATINGS * (own - own.mean()).square().sum()
        return loss - likelihoods[: len(best)].sum()

    def tables(self) -> dict[str, Floats]:
        """Each linear layer, with its bias as the last row."""
        state = self.state_dict()
        layers = {name: (each.weight, each.bias) for name, each in self.named_children() if isinstance(each, nn.Linear)}
        for name, lstm, way in (
            ("forwards", "reader", ""),
            ("backwards", "reader", "_reverse"),
            ("memory", "memory", ""),
        ):
            for part, short in (("input", "ih"), ("hidden", "hh")):
                layers[f"{name}.{part}"] = (
                    state[f"{lstm}.weight_{short}_l0{way}"],
                    state[f"{lstm}.bias_{short}_l0{way}"],
                )
        return {name: torch.vstack([weight.T, bias]).detach().half().numpy() for name, (weight, bias) in layers.items()}


def _padded(rows: Sequence[np.ndarray | Tensor], length: int = 0) -> Tensor:
    table = nn.utils.rnn.pad_sequence([torch.as_tensor(row).float() for row in rows], batch_first=True)
    return pad(table, (0, 0) * (table.dim() - 2) + (0, max(length - table.shape[1], 0)))


def _tightened(sms: Labels, text: Text, chance: random.Random) -> Labels:
    """A best SMS only roughly fits its room. One that nearly fills it is taken to have had little more."""
    size = int(text.sizes[sms.shown].sum())
    return sms if size < 0.75 * sms.room else sms._replace(room=size + chance.randint(0, min(sms.room // 8, 12)))


def _progress(text: Text, sms: Labels, likely: Floats) -> Floats:
    """What the beam search would tell the decoder at each word, on the way to this SMS."""
    shown, room, places = sms.shown, sms.room, np.arange(len(sms.shown))
    left = np.maximum(room - np.cumsum(text.sizes * shown) + text.sizes * shown, 0)
    last = np.r_[-1, np.maximum.accumulate(np.where(shown, places, -1))[:-1]]
    first_shown = {text.words[place].key: place for place in np.flatnonzero(shown)[::-1] if text.words[place].key}
    repeats = np.array([first_shown.get(word.key, len(shown)) for word in text.words]) < places
    in_line = (last >= 0) & (text.numbers[last] == text.numbers)
    progress = Progress(places - 1 - last, in_line, repeats, np.full(len(shown), room), left)
    return progress.features(sizes_still_wanted(text, likely[: len(shown)]))
