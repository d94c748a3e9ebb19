"""All labelled mail, as raw mails with their labels. `README.md` gives the sources and the formats."""

import base64
import gzip
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from email import policy
from email.message import EmailMessage
from functools import cache
from pathlib import Path
from typing import Any
from zlib import crc32

DATA = Path(__file__).parent / "data"
TRIAL = DATA / "encoder/trial.jsonl"
CHECKS = ("casual", "terse", "monitoring", "foreign", "emergencies")
PEOPLES_TOPICS = ("appointments", "deadlines")
# What the encoder calls each topic.
MEANINGS = {
    "appointments": "appointment",
    "deadlines": "deadline",
    "incidents": "incident",
    "security": "security",
    "travel": "travel",
}

# The files of model-written mail, each with the name of its source.
_WRITTEN = {
    "people-de": "written-de",
    "short": "written-short",
    "machine": "written-machine",
    "machine-long": "written-long-machine",
}
_FOR_ENCODER = {
    "terse": "terse-machine",
    "casual": "casual",
    "emergencies": "emergencies",
    "monitoring": "monitoring-machine",
}
_AESLC_SENDER = "Sam Ortiz <sender@example.com>"

Row = dict[str, Any]


@dataclass(frozen=True)
class Labelled:
    id: str
    source: str  # a set of the evaluation folder, "aeslc-DRAW", "check-KIND", "sms-KIND", or a written one
    language: str
    raw: bytes
    topics: dict[str, list[str]]  # each with the sentences that carry it; machine mail names none
    unsure: bool
    held_out: bool = False  # nothing is developed or tuned on it
    row: Row = field(default_factory=dict, repr=False)  # as in its file, with `facts` and the like
    # By characters of `text`:
    best: Sequence[tuple[int, int]] = ()  # what the best SMS keeps
    best_in: dict[int, Sequence[tuple[int, int]]] = field(default_factory=dict)  # the same, by other rooms
    gaps: Sequence[tuple[int, int, str]] = ()  # some that the composer made, each with its verdict

    @property
    def key(self) -> tuple[str, str]:
        return self.source, self.id

    @property
    def text(self) -> str:
        """Subject and body, in the evaluation sets after the sender."""
        return self.row.get("text") or f"{self.row['subject']}\n{_body(self.row)}"

    @property
    def machine(self) -> bool:
        return self.source.endswith("machine")

    @property
    def public(self) -> bool:
        """Whether it is real mail of a public corpus."""
        return self.source.startswith(("aeslc", "training", "people"))

    @property
    def emergency(self) -> bool | None:
        """None for an incident that isn't labelled as one or the other."""
        return self.row.get("emergency", None) if "incidents" in self.topics else False

    @property
    def for_development(self) -> bool:
        """The encoder's settings are chosen on these: all that was drawn at random, and a share of the rest."""
        if self.held_out:
            return self.source == "machine"  # it is held out only for the SMS
        share = 10 if self.public else 5
        return self.source in ("aeslc-random", "people-de") or crc32(self.group.encode()) % share == 0

    @property
    def for_sms_trials(self) -> bool:
        """No network learns an SMS from these, so the composer's settings are chosen on them."""
        return crc32(self.id.encode()) % 8 == 0

    @property
    def group(self) -> str:
        """Mails of one group, such as those of one program, stay in one fold."""
        return self.id.rpartition("-")[0] if self.machine else self.id


def load(evaluation: Path, *, for_sms: bool = False) -> list[Labelled]:
    """Every labelled mail, given the folder with the evaluation sets. Some further mail is labelled only `for_sms`."""
    aeslc = list(_rows("aeslc-labels"))
    if for_sms:
        lines = (int(name.removeprefix("aeslc")) for source, name in _sms_labels() if source == "aeslc-extra")
        aeslc += [_no_label(line, "extra") for line in lines]
    mails = [*_evaluation_sets(evaluation), *_more_aeslc(evaluation, aeslc), *written()]
    mails += [of_written(row, "check-machine", held_out=True) for row in _rows("check/machine")]
    mails += [of_written(row, "check-long-foreign", held_out=True) for row in _rows("check/long-foreign") if for_sms]
    for source in ("sms-de", "sms-turned", "sms-machine", "sms-foreign") if for_sms else ():
        mails += [of_written(row, source) for row in _rows(source)]
    return list(map(_with_sms_labels, mails))


def for_encoder(evaluation: Path) -> list[Labelled]:
    """Every mail that is labelled for topics, with the kinds and languages that word lists can't learn from."""
    mails = [
        mail for mail in load(evaluation, for_sms=True) if mail.source not in ("aeslc-extra", "check-long-foreign")
    ]
    return mails + [
        of_written(row, source) for name, source in _FOR_ENCODER.items() for row in _rows(f"encoder/{name}")
    ]


def for_sms(evaluation: Path) -> list[Labelled]:
    """Every mail that the SMS may be learned from."""
    mails = [*load(evaluation, for_sms=True), *for_encoder(evaluation)]
    mails += [of_written(row, source) for source in ("sms-only-de", "sms-only-machine") for row in _rows(source)]
    known = {mail.id for mail in mails}
    lines = (line for line in range(len(_aeslc(evaluation))) if line % 4 and f"aeslc{line}" not in known)
    mails += _more_aeslc(evaluation, [_no_label(line, "unlabelled") for line in lines])
    return list({mail.key: _with_sms_labels(mail) for mail in mails if not mail.held_out}.values())


def checks() -> Iterator[Labelled]:
    """Mail that was written apart from all the rest, for figures alone."""
    return (of_written(row, f"check-{name}", held_out=True) for name in CHECKS for row in _rows(f"check/{name}"))


def unlabelled(evaluation: Path, held_out: bool) -> Iterator[bytes]:
    """The mails of AESLC that have no label for topics: every fourth, which is held out, or the others."""
    labelled = {row["line"] for row in _rows("aeslc-labels")}
    rows = (row for line, row in enumerate(_aeslc(evaluation)) if line not in labelled and (line % 4 == 0) == held_out)
    return (_raw(_AESLC_SENDER, row["subject"], row["body"]) for row in rows)


def trial_odds() -> dict[tuple[str, str], Row]:
    """What an encoder that hadn't learned them made of the development mails, by source and id."""
    return {(row["source"], row["id"]): row for row in _rows(TRIAL.stem, TRIAL.parent)}


def written() -> Iterator[Labelled]:
    """The model-written mail, which is part of the project."""
    return (of_written(row, source) for name, source in _WRITTEN.items() for row in _rows(name))


@cache
def _sms_labels() -> dict[tuple[str, str], Row]:
    return {(row["source"], row["id"]): row for row in _rows("sms-labels")}


def _with_sms_labels(mail: Labelled) -> Labelled:
    row = _sms_labels().get(mail.key, {})
    best_in = {int(room): spans for room, spans in row.get("best_in", {}).items()}
    facts = [f"{kind}:{mail.text[start:end]}" for kind, start, end in row.get("facts", ())]
    return replace(
        mail, best=row.get("best", ()), best_in=best_in, gaps=row.get("gaps", ()), row={"facts": facts} | mail.row
    )


def of_written(row: Row, source: str, held_out: bool = False) -> Labelled:
    raw = _raw(row["from"], row["subject"], _body(row))
    return Labelled(row["id"], source, row["lang"], raw, _sentences(row), row["unsure"], held_out, row)


def _body(row: Row) -> str:
    return str(row["body"]) if "body" in row else "\n".join(row["sentences"])


def _evaluation_sets(folder: Path) -> Iterator[Labelled]:
    for source in ("training-en", "people-en", "people-de", "machine"):
        for position, row in enumerate(_rows(source, folder)):
            held_out = position % 2 == 1 if source == "people-de" else source != "training-en"
            raw = base64.b64decode(row["eml_base64"])
            yield Labelled(row["id"], source, row.get("lang", ""), raw, _sentences(row), row["unsure"], held_out, row)


def _more_aeslc(folder: Path, labels: list[Row]) -> Iterator[Labelled]:
    mails = _aeslc(folder)
    for row in labels:
        mail = mails[row["line"]]
        topics = {name: [mail["body"][start:end] for start, end in spans] for name, spans in row["topics"].items()}
        raw = _raw(_AESLC_SENDER, mail["subject"], mail["body"])
        yield Labelled(f"aeslc{row['line']}", f"aeslc-{row['draw']}", "en", raw, topics, row["unsure"], row=mail)


def _no_label(line: int, draw: str) -> Row:
    return {"line": line, "draw": draw, "topics": {}, "unsure": False}


def _aeslc(folder: Path) -> list[Row]:
    with gzip.open(folder / "unlabelled-en.jsonl.gz", "rt", encoding="utf-8") as file:
        return list(map(json.loads, file))


def _rows(name: str, folder: Path = DATA) -> Iterator[Row]:
    with (folder / f"{name}.jsonl").open(encoding="utf-8") as lines:
        yield from map(json.loads, lines)


def _sentences(row: Row) -> dict[str, list[str]]:
    sentences = row.get("sentences")
    return {name: [sentences[at] for at in places] if sentences else [] for name, places in row["topics"].items()}


def _raw(sender: str, subject: str, body: str) -> bytes:
    message = EmailMessage(policy.SMTPUTF8)
    message.set_content(body)
    return f"From: {sender}\r\nSubject: {' '.join(subject.split())}\r\n".encode() + message.as_bytes()
