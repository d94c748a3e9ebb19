"""The changes that a user makes to a topic by hand. They need no learner, which is slow to load."""

import math
from dataclasses import replace
from pathlib import Path

from mailpager.errors import UserError
from mailpager.learning.shelf import Shelf
from mailpager.topics.topic import Topic


def undo(folder: Path, name: str) -> None:
    Shelf(folder, name).undo()


def set_threshold(folder: Path, topic: Topic, threshold: float) -> None:
    """Sets `Topic.threshold`. The lists of the other languages move by as much."""
    if not math.isfinite(threshold) or abs(threshold) >= 1e6:
        raise UserError(f"{threshold} can't be a threshold. Give a number near the topic's present one.")
    shift = threshold - topic.threshold
    Shelf(folder, topic.name).save(
        replace(words, threshold=words.threshold + shift, passage_threshold=words.passage_threshold + shift)
        for words in topic.lists
    )
