"""Cross-validation: scores for marks from weights that never saw them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from statistics import pstdev
from typing import NamedTuple

import numpy as np

from mailpager.learning.linear import Fit
from mailpager.learning.progress import Progress, quietly
from mailpager.learning.table import Table, Vector

Learn = Callable[[Table], Fit]


class HeldBack(NamedTuple):
    margins: Vector  # each mark's score less its fit's `even`, so that the folds agree
    passages: Vector


@dataclass(frozen=True)
class Figures:
    """In percent."""

    precision: float
    recall: float
    f1: float
    fallout: float


def figures(relevant: Vector, paged: Vector) -> Figures:
    hits, wanted, sent = (int(np.sum(which)) for which in (relevant & paged, relevant, paged))
    shares = ((hits, sent), (hits, wanted), (2 * hits, wanted + sent), (sent - hits, len(relevant) - wanted))
    return Figures(*(100 * part / max(whole, 1) for part, whole in shares))


def is_worse(was_right: Vector, is_right: Vector) -> bool:
    """By at least one standard error of the sign test, since any two lists differ on some marks by chance."""
    lost, gained = int(np.sum(was_right & ~is_right)), int(np.sum(is_right & ~was_right))
    return lost > gained and (lost - gained) ** 2 >= lost + gained


def spread(per_fold: list[Figures]) -> Figures:
    """The standard deviation of each figure."""
    return Figures(*map(pstdev, zip(*(vars(one).values() for one in per_fold), strict=True)))


def folds(group: Vector, relevant: Vector, count: int) -> Iterator[Vector]:
    """The marks of each fold. A group stays together, and the groups with relevant marks are dealt out evenly."""
    _, group = np.unique(group, return_inverse=True)
    has_relevant = np.bincount(group, relevant) > 0
    order = np.lexsort((np.random.default_rng(0).random(len(has_relevant)), has_relevant))
    fold = (np.argsort(order) % count)[group]
    return (fold == number for number in np.unique(fold))


def hold_back(table: Table, learn: Learn, count: int, progress: Progress = quietly) -> HeldBack:
    held = HeldBack(np.zeros(len(table)), np.zeros(len(table.owner)))
    for fold in progress(list(folds(table.group, table.relevant, count)), "Finding the threshold"):
        # A single group leaves nothing to hold back.
        fit = learn(table if fold.all() else table.rows(~fold))
        marks, held.passages[fold[table.owner]] = table.rows(fold).scores(fit.weights)
        held.margins[fold] = marks - fit.even
    return held
