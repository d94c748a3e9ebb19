"""The beam search goes through the words in order, and follows the best ways of showing and skipping them."""

from dataclasses import dataclass

import numpy as np

from mailpager.compose.constraints.needs import Flags
from mailpager.compose.preparation.lines import Text
from mailpager.compose.search.decoder import Decoder, Progress
from mailpager.encoder.runtime import Floats

FACT_BONUS = 3.0  # for showing a word that is surely part of a needed fact
_EAGERNESS = 3  # septets that the decoder is promised beyond the room, since its examples leave about so many free


@dataclass(frozen=True, slots=True)
class Beams:
    """Several beams are followed at once. Each has its own room, and its own liking for each word."""

    rooms: Floats
    likings: Floats
    width: int


def search(text: Text, decoder: Decoder, needs: Flags, wanted: Flags, beams: Beams) -> tuple[Flags, Floats]:
    """A row for each SMS found, with the words that it shows, and the rating of each SMS.

    Each shows the `wanted` words. A word is taken only together with all that it needs, so no way is a dead end.
    """
    count, rows = len(beams.rooms) * beams.width, np.arange(len(beams.rooms) * beams.width).reshape(-1, beams.width)
    rooms, likings = (np.repeat(each, beams.width, axis=0) for each in (beams.rooms, beams.likings))
    taken = np.tile(wanted, (count, 1))  # the words shown so far, and the later ones that they need
    states, last = decoder.start(count), np.full(count, -1)
    free, left = rooms - text.sizes[wanted].sum(), rooms.copy()  # after the words taken, and after those shown
    scores, ratings = np.where(rows.ravel() % beams.width, -np.inf, 0), np.zeros(count, np.float32)
    earlier: dict[str, list[int]] = {}
    for place, word in enumerate(text.words):
        same, needed = earlier.setdefault(word.key, []), np.flatnonzero(needs[place, :-1])
        repeats = taken[:, same].sum(axis=1) > 0
        same += [place] * bool(word.key)
        in_line = last >= text.starts[text.numbers[place]]
        progress = Progress(place - 1 - last, in_line, repeats, rooms, left + _EAGERNESS)
        skipping, showing = decoder.choices(place, states, progress)
        showing += FACT_BONUS * decoder.needed[place] * ~repeats
        missing = ~taken[:, needed]
        cost = missing @ text.sizes[needed]
        may_show = (cost <= np.maximum(free, 0)) & ~missing[:, needed < place].any(axis=1) & ~needs[place, -1]
        skipped = np.where(taken[:, place], -np.inf, scores + skipping)
        shown = np.where(may_show, scores + showing + likings[:, place], -np.inf)
        both = np.hstack([skipped[rows], shown[rows]])
        best = np.argsort(-both, axis=1)[:, : beams.width]
        parents, shows = (rows[:, :1] + best % beams.width).ravel(), (best >= beams.width).ravel()
        scores = np.take_along_axis(both, best, axis=1).ravel()
        ratings = ratings[parents] + np.where(shows, showing[parents], skipping[parents])
        taken, states, last, left = taken[parents], states[parents], last[parents], left[parents]
        free = free[parents] - cost[parents] * shows
        if shows.any():
            taken[np.ix_(shows, needed)], last[shows] = True, place
            states[shows] = decoder.after(place, states[shows])
            left[shows] = np.maximum(left[shows] - text.sizes[place], 0)
    return taken[scores > -np.inf], ratings[scores > -np.inf]
