"""The decoder is a small network that rates an SMS while it goes through the mail word by word.

The rating has two parts: the log probability that the best SMS makes the same choices, and what readers' ratings say
those choices are worth. Both depend on the words shown so far and on the room left. `training/sms/network.py` is the
same network in PyTorch.
"""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from mailpager.compose.constraints.needs import Flags
from mailpager.compose.preparation.lines import Text
from mailpager.compose.preparation.roles import Role
from mailpager.encoder.runtime import Floats
from mailpager.mail.model import Kind
from mailpager.text.facts import FactKind

WEIGHTS = Path(__file__).with_name("decoder.npz")
WORTH = 0.75  # scales the second part. It is learned at 2, but at that weight the search finds its mistakes


def features_of(text: Text) -> Floats:
    """A row for each word, with what the composer knows of it. Train the decoder again after any change."""
    return np.array(list(_features(text)), np.float32)


def _features(text: Text) -> Iterator[list[float]]:
    in_subject, seen = text.lines[0].keys, set[str]()
    for count, line in enumerate(text.lines):
        of_line = [*(line.kind is kind for kind in Kind), line.is_subject, line.asks]
        position = [np.log(len(line.words) or 1) / 2, np.log1p(count) / 2, line is text.lines[-1]]
        label = line.label_length
        for place, word in enumerate(line.words):
            yield [
                *(role in word.roles for role in Role),
                *(word.fact is kind for kind in FactKind),
                *of_line,
                *(place == 0, place == len(line.words) - 1, place < label),
                *(bool(word.key), word.key in in_subject and not line.is_subject, bool(word.key) and word.key in seen),
                *(word.text.istitle(), word.text.isupper()),
                *(sign in word.after for sign in '.,:;?!-)"'),
                *(sign in word.before for sign in '("'),
                *(not word.short, word.short != word.text, len(word.short) / 10),
                *position,
            ]
            seen.add(word.key)


def sizes_still_wanted(text: Text, likely: Floats) -> Floats:
    """For each word, the size of what an SMS is expected to show from there on."""
    return np.cumsum((likely * text.sizes)[::-1])[::-1]


class Progress(NamedTuple):
    """How far some SMS have come when they reach a word. Each array has a value for each SMS."""

    skipped: Floats  # words since the last one shown
    in_line: Flags  # that one stands in the same line
    repeats: Flags  # the word has been shown already
    room: Floats
    left: Floats  # of the room

    def features(self, still_wanted: Floats | float) -> Floats:
        ease = np.log((self.left + 10) / (still_wanted + 10))
        gap = (self.skipped == 0, self.in_line, np.log1p(self.skipped) / 2, self.repeats)
        room = (np.log(self.room / 150), ease, ease.clip(-0.5, 0.5) * 2, np.log(self.left + 10) - 4)
        return np.stack([*gap, *room, np.maximum(1 - self.left / 40, 0)], axis=-1, dtype=np.float32)


class Decoder:
    """The decoder after it has read one mail. A state is the memory of the words that one SMS has shown."""

    def __init__(self, text: Text, means: Floats, embeddings: Floats) -> None:
        """The encoder gives each word's mean state, and the embedding of its first token."""
        scaled = (embeddings - embeddings.mean(1, keepdims=True)) / (embeddings.std(1, keepdims=True) + 1e-6)
        words = np.maximum(_linear("inputs", np.hstack([means, scaled, features_of(text)])), 0)
        words += np.hstack([_read("forwards", words), _read("backwards", words[::-1])[::-1]])
        # How likely an SMS shows each word, and how likely each is part of a fact that the reader needs.
        self.likely, self.needed = _chance(_linear("alone", words)).T
        self._still_wanted = sizes_still_wanted(text, self.likely)
        self._own, self._keys, self._inputs = (_linear(name, words) for name in ("own", "keys", "memory.input"))

    def start(self, count: int) -> Floats:
        return _with_query(np.zeros((count, self._inputs.shape[1] // 2), np.float32))

    def choices(self, place: int, states: Floats, progress: Progress) -> Floats:
        """What it adds to each SMS's rating to skip the word, and what to show it."""
        queries = states[:, -self._keys.shape[1] :]
        inner = self._own[place] + queries * (1 + self._keys[place])
        inner = np.maximum(inner + _linear("progress", progress.features(self._still_wanted[place])), 0)
        odds = _linear("output", np.maximum(_linear("hidden", inner), 0) + inner[:, : inner.shape[1] // 2])
        worth = _linear("worth", np.maximum(_linear("judging", inner), 0))
        choices: Floats = np.ascontiguousarray((WORTH * worth - np.logaddexp(0, np.hstack([odds, -odds]))).T)
        return choices

    def after(self, place: int, states: Floats) -> Floats:
        """The states once the word is shown."""
        return _with_query(_step("memory", self._inputs[place], states[:, : self._inputs.shape[1] // 2]))


def _chance(odds: Floats) -> Floats:
    """The probability of these log odds."""
    found: Floats = 0.5 + 0.5 * np.tanh(0.5 * odds)
    return found


def _with_query(states: Floats) -> Floats:
    return np.hstack([states, _linear("query", states[:, : states.shape[1] // 2])])


def _read(name: str, words: Floats) -> Floats:
    inputs = _linear(f"{name}.input", words)
    state, outputs = np.zeros(inputs.shape[1] // 2, np.float32), []
    for row in inputs:
        state = _step(name, row, state)
        outputs.append(state[: len(state) // 2])
    return np.array(outputs)


def _step(name: str, inputs: Floats, state: Floats) -> Floats:
    """One step of an LSTM, whose state is its output and then its cell. The gates are in PyTorch's order."""
    size = state.shape[-1] // 2
    gates = inputs + _linear(f"{name}.hidden", state[..., :size])
    opened = _chance(gates)
    cell = opened[..., size : 2 * size] * state[..., size:] + opened[..., :size] * np.tanh(gates[..., 2 * size : -size])
    return np.concatenate([opened[..., -size:] * np.tanh(cell), cell], axis=-1)


def _linear(name: str, inputs: Floats) -> Floats:
    table = weights()[name]
    outputs: Floats = inputs @ table[:-1] + table[-1]
    return outputs


@cache
def weights() -> dict[str, Floats]:
    """Each linear layer, with its bias as the last row."""
    threadpool_limits(1, "blas")  # for matrices this small, one thread is quicker than several
    with np.load(WEIGHTS) as stored:
        return {name: np.ascontiguousarray(table, np.float32) for name, table in stored.items()}
