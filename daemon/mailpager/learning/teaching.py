"""Teaches a topic the marks that it hasn't learned yet, unless that would make it worse."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from mailpager.config.root import Config
from mailpager.learning.adapting import adapt
from mailpager.learning.folds import Figures, is_worse
from mailpager.learning.marks import Mark
from mailpager.learning.progress import Progress, quietly
from mailpager.learning.shelf import Shelf
from mailpager.learning.table import Vector
from mailpager.topics.library import Library
from mailpager.topics.topic import Topic

# The new marks together count for this many, so that a lone one turns not just its own mail but those like it.
LEAST_NEW_WEIGHT = 15


@dataclass(frozen=True)
class Outcome:
    replaced: bool
    message: str
    before: Figures | None = None
    after: Figures | None = None  # on the new marks, each held back


def retrain(config: Config, topic: str, marks: Iterable[Mark], progress: Progress = quietly) -> Outcome:
    """Give it all the topic's marks each time, oldest first. Each is learned once, so that what is undone stays so."""
    current = Library(config.languages, config.topics_folder, config.topics).topic(topic)
    shelf = Shelf(config.topics_folder, current.name)
    latest = {mark.fingerprint: mark for mark in marks}
    keyed = {f"{fingerprint}{'+' if mark.relevant else '-'}": mark for fingerprint, mark in latest.items()}
    learned = shelf.learned()
    new = [mark for key, mark in keyed.items() if key not in learned]
    if not new:
        return Outcome(False, f"{current.name} has no new marks")
    if all(_is_clearly_right(current, mark) for mark in new):
        # A copy would gain nothing, and upgrades would no longer reach the topic.
        shelf.note_learned(keyed)
        return Outcome(False, f"{current.name} already agrees with its new marks")
    was_right = _agreement(current, progress(list(keyed.values()), "Judging marks"))
    anchors = [mark for key, mark in compress(keyed.items(), was_right) if key in learned]
    weight = max(1.0, LEAST_NEW_WEIGHT / len(new))
    adapted = adapt(current, [replace(mark, weight=weight) for mark in new], progress=progress, anchors=anchors)
    if not adapted.no_worse:
        message = f"{current.name} stays as it is: the new list did worse on held-back marks"
        return Outcome(False, message, adapted.before, adapted.after)
    if is_worse(was_right, _agreement(adapted.topic, progress(list(keyed.values()), "Judging marks again"))):
        return Outcome(False, f"{current.name} stays as it is: the new list would overturn too many earlier marks")
    shelf.save(adapted.changed)
    shelf.note_learned(keyed)
    message = f"{current.name} learned from {len(new)} new mark{'s' * (len(new) > 1)}"
    return Outcome(True, message, adapted.before, adapted.after)


def _agreement(topic: Topic, marks: Iterable[Mark]) -> Vector:
    return np.array([topic.pages_for(mark.mail) == mark.relevant for mark in marks])


def _is_clearly_right(topic: Topic, mark: Mark) -> bool:
    """Whichever way a recipient leans."""
    match = topic.match(mark.mail)
    return match.margin >= match.words.lean if mark.relevant else match.margin < -match.words.lean
