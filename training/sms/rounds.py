"""This command writes a round of mails with their candidates, for readers to rate.

python -m training.sms.rounds EVALUATION_FOLDER ROUND_FOLDER
"""

import argparse
import json
import random
import re
import shutil
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from mailpager.compose.composer import propose
from mailpager.compose.preparation.lines import without_secrets
from mailpager.compose.sms import Sms
from mailpager.compose.style import Style
from mailpager.mail.model import Mail
from mailpager.mail.reader import read
from mailpager.text.languages import shipped_languages
from mailpager.text.secrets import starred
from mailpager.topics.judge import Interests, judge
from mailpager.topics.lists.library import Library
from mailpager.topics.verdict import Verdict
from training import corpus
from training.sms import ratings
from training.sms.pieces import pieces_of

INSTRUCTIONS = Path(__file__).with_name("INSTRUCTIONS.md")
SHARES = {"en": 2600, "de": 1200, "machine": 1400, "other": 50}  # English makes up for a kind that has too few mails
CANDIDATES, _LEAST_CANDIDATES = 6, 3
_SHORTEST = 200  # characters
_WORDS_SHOWN, _LONGEST_PASSAGE = 150, 70
_SEPARATOR = re.compile(r"[:?!] ")


class Task(NamedTuple):
    """A task is one mail to rate, with its secrets masked and its candidates in random order."""

    labelled: corpus.Labelled
    mail: Mail
    verdict: Verdict
    candidates: list[Sms]


def judged(labelled: corpus.Labelled) -> tuple[Mail, Verdict]:
    mail = read(labelled.raw, shipped_languages())
    return mail, judge(mail, _every_topic())


@cache
def _every_topic() -> Interests:
    library = Library(shipped_languages(), None, {}, False)
    return Interests(tuple(map(library.topic, library.names())))


def tasks_of(mails: Iterable[corpus.Labelled], chance: random.Random) -> Iterator[Task]:
    """The tasks of the mails that have enough candidates."""
    for labelled in mails:
        mail, verdict = judged(labelled)
        if len(candidates := _different(propose(mail, verdict, Style()))) >= _LEAST_CANDIDATES:
            yield Task(labelled, without_secrets(mail, verdict), verdict, chance.sample(candidates, len(candidates)))


def _different(contenders: list[Sms]) -> list[Sms]:
    """The best candidate, and then each time the one that is least like those taken."""
    words, taken = {sms: set(sms.text.lower().split()) for sms in contenders}, contenders[:1]
    while len(taken) < CANDIDATES:
        distances = {sms: min(len(words[sms] ^ words[other]) for other in taken) for sms in contenders}
        if not any(distances.values()):
            break
        taken.append(max(contenders, key=distances.__getitem__))
    return taken


def draw(mails: list[corpus.Labelled], count: int, chance: random.Random) -> list[Task]:
    """So many tasks. Urgent mail comes first, and of that the mail without a best SMS."""
    shuffled = [mail for mail in chance.sample(mails, len(mails)) if len(mail.text) > _SHORTEST]
    shuffled.sort(key=lambda mail: (not (mail.topics or mail.source.startswith(("sms", "people"))), bool(mail.best)))
    tasks: list[Task] = []
    for kind, share in reversed(SHARES.items()):
        wanted = count - len(tasks) if kind == "en" else count * share // sum(SHARES.values())
        found = tasks_of((mail for mail in shuffled if _kind(mail) == kind), chance)
        tasks += (task for _, task in zip(range(wanted), found, strict=False))
    return chance.sample(tasks, len(tasks))


def write(tasks: list[Task], folder: Path, batches: int) -> None:
    """Write the batches for the readers, and the key that tells the importer what they were shown."""
    texts, keys = [list[str]() for _ in range(batches)], []
    for number, task in enumerate(tasks, 1):
        batch, text, passages = (number - 1) * batches // len(tasks), task.labelled.text, _passages(task)
        texts[batch].append(_as_text(number, task, passages))
        shown = {0: starred(task.mail.subject)} | {n + 1: starred(task.mail.passages[n].text) for n in passages}
        key = {"number": number, "batch": batch + 1, **ratings.reference_to(task.labelled)}
        key["passages"] = {place: pieces_of(passage, text) for place, passage in shown.items() if passage}
        key["candidates"] = [{"sms": pieces_of(sms.text, text)} for sms in task.candidates]
        keys.append(json.dumps(key, ensure_ascii=False) + "\n")
    folder.mkdir(parents=True)
    for batch, own in enumerate(texts, 1):
        (folder / f"batch-{batch}.txt").write_text("\n".join(own), encoding="utf-8")
    (folder / ratings.KEY).write_text("".join(keys), encoding="utf-8")
    shutil.copy(INSTRUCTIONS, folder.parent)


def _kind(mail: corpus.Labelled) -> str:
    language = mail.language or ("de" if mail.source == "people-de" else "en")
    return "machine" if mail.machine else language if language in SHARES else "other"


def _passages(task: Task) -> dict[int, str]:
    """The passages to show: those that a candidate or a label has, then their neighbours, then the best-rated."""
    labelled, passages = task.labelled, task.mail.passages
    stretches = [stretch for sms in task.candidates for stretch in sms.kept]
    labels = [labelled.text[start:end] for start, end in labelled.best if end - start > 12]
    labels += [sentence for sentences in labelled.topics.values() for sentence in sentences]
    needed = {number for number, _, _ in stretches}
    needed |= {n for n, each in enumerate(passages) if any(" ".join(text.split()) in each.text for text in labels)}

    def rank(number: int) -> tuple[bool, bool, float]:
        is_near = number < 2 or not needed.isdisjoint({number - 1, number + 1})
        return number not in needed, not is_near, -task.verdict.ratings[number].score

    shown, words = {}, 0
    for number in sorted(range(len(passages)), key=rank):
        text = _around(passages[number].text, [(start, end) for own, start, end in stretches if own == number])
        if number in needed or words + len(text.split()) <= _WORDS_SHOWN:
            shown[number] = starred(text)
            words += len(text.split())
    return dict(sorted(shown.items()))


def _around(text: str, stretches: list[tuple[int, int]]) -> str:
    """A long passage is cut some way after the last of its words that a candidate shows."""
    words = text.split()
    count = max(len(text[: max((end for _, end in stretches), default=0)].split()) + 20, _LONGEST_PASSAGE)
    return " ".join(words[:count] + ["[...]"] * (len(words) > count))


def _as_text(number: int, task: Task, passages: dict[int, str]) -> str:
    mail, texts = task.mail, [sms.text for sms in task.candidates]
    lines = [f"=== {number} from {mail.sender_name or mail.sender_address}"]
    lines += [f"0 {starred(mail.subject)}"] * bool(mail.subject)
    lines += [f"{place + 1} {text}" for place, text in passages.items()]
    # The header is the opening that saves most characters, and is no longer than sender and subject.
    longest = len(task.candidates[0].sender) + len(mail.subject) + 4
    openings = Counter(text[: found.end()] for text in texts for found in _SEPARATOR.finditer(text[:longest]))
    header = max(openings, key=lambda opening: len(opening) * (openings[opening] - 1), default="")
    lines.append(f"SMS: {header}".rstrip())
    for letter, text in zip(ratings.LETTERS, texts, strict=False):
        lines.append(f"{letter} {text.removeprefix(header)}" if text.startswith(header) else f"{letter}= {text}")
    return "\n".join(lines) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("evaluation", type=Path, help="the folder with the evaluation sets")
    parser.add_argument("folder", type=Path, help="a new folder, whose name is the round's")
    parser.add_argument("--mails", type=int, default=sum(SHARES.values()))
    parser.add_argument("--batches", type=int, default=24)
    parser.add_argument("--again", action="store_true", help="draw mail that has been rated, too")
    options = parser.parse_args()
    if options.folder.exists():
        parser.error(f"{options.folder} exists, and its ratings would no longer fit. Name a new folder.")
    mails = corpus.for_sms(options.evaluation)
    done = set() if options.again else {(row["source"], row["id"]) for row in ratings.stored()}
    fresh = [mail for mail in mails if mail.key not in done]
    tasks = draw(fresh, options.mails, random.Random(options.folder.name))
    write(tasks, options.folder, options.batches)
    print(
        *(f"{source}: {count}" for source, count in sorted(Counter(t.labelled.source for t in tasks).items())), sep="\n"
    )


if __name__ == "__main__":
    main()
