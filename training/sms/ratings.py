"""This command checks the readers' ratings of a round, and stores them in `data/sms-ratings.jsonl`.

python -m training.sms.ratings ROUND_FOLDER [--check BATCH]
"""

import argparse
import json
import re
import sys
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from training import corpus
from training.corpus import Row
from training.sms.pieces import text_of

STORE = corpus.DATA / "sms-ratings.jsonl"
FIRST_ROUND = "round1"  # the encoder learns the main point from it in its second stage
KEY = "key.jsonl"
LETTERS = "ABCDEFGH"
_RATING = re.compile(rf"([{LETTERS}])([1-5])(n?m?|mn)")


class RatedSms(NamedTuple):
    text: str
    useful: int  # 1 to 5; it compares only with the others of its `Rated`
    has_main_point: bool
    misleading: bool


class Rated(NamedTuple):
    mail: corpus.Labelled
    round: str
    main_point: str  # the text of that passage, or the subject
    candidates: list[RatedSms]


def reference_to(mail: corpus.Labelled) -> Row:
    return {"source": mail.source, "id": mail.id, "checksum": zlib.crc32(mail.text.encode())}


def stored(store: Path = STORE) -> list[Row]:
    return _rows(store) if store.exists() else []


def load(mails: Iterable[corpus.Labelled], store: Path = STORE) -> Iterator[Rated]:
    """The ratings of these mails, with their texts as the readers saw them."""
    known = {mail.key: mail for mail in mails}
    for row in stored(store):
        if mail := known.get((row["source"], row["id"])):
            if reference_to(mail)["checksum"] != row["checksum"]:
                raise ValueError(f"{mail.id} has changed since it was rated. Restore it, or remove it from {store}.")
            candidates = [
                RatedSms(text_of(each["sms"], mail.text), *(each[name] for name in RatedSms._fields[1:]))
                for each in row["candidates"]
            ]
            yield Rated(mail, row["round"], text_of(row["main_point"], mail.text), candidates)


def read_round(folder: Path, only: int | None = None) -> tuple[list[Row], list[str]]:
    """The rows to store, and what is wrong with the ratings of the round or of one batch."""
    keys, rows, faults = _rows(folder / KEY), [], []
    for batch in [only] if only else sorted({key["batch"] for key in keys}):
        path, left = folder / f"batch-{batch}.ratings", {str(k["number"]): k for k in keys if k["batch"] == batch}
        lines = path.read_text(encoding="utf-8-sig").splitlines() if path.exists() else []
        for place, (number, *answers) in ((n, line.split()) for n, line in enumerate(lines, 1) if line.strip()):
            try:
                if number not in left:
                    raise ValueError(f"mail {number} is not in this batch, or is rated twice")
                rows.append({"round": folder.name, **_row(left.pop(number), answers)})
            except ValueError as error:
                faults.append(f"{path}, line {place}: {error}.")
        if left:
            faults.append(f"{path} has no line for {len(left)} of its mails: {' '.join(list(left)[:20])}")
    return rows, faults


def save(rows: list[Row], store: Path = STORE) -> None:
    """Store the rows, in place of those that their round had before."""
    rounds = {row["round"] for row in rows}
    kept = [row for row in stored(store) if row["round"] not in rounds]
    lines = (json.dumps(row, ensure_ascii=False, separators=(",", ":")) + "\n" for row in (*kept, *rows))
    store.write_text("".join(lines), encoding="utf-8")


def _row(key: Row, answers: list[str]) -> Row:
    main_point, *ratings = answers or [""]
    if main_point not in key["passages"]:
        raise ValueError(f"the main point is {main_point!r}, but the passages are {' '.join(key['passages'])}")
    letters, found = LETTERS[: len(key["candidates"])], list(filter(None, map(_RATING.fullmatch, ratings)))
    if len(found) < len(ratings) or "".join(match[1] for match in found) != letters:
        raise ValueError(f"give one rating for each of {letters} in that order, such as A4, B2n or C1nm")
    candidates = [
        {**each, "useful": int(match[2]), "has_main_point": "n" not in match[3], "misleading": "m" in match[3]}
        for each, match in zip(key["candidates"], found, strict=True)
    ]
    reference = {name: key[name] for name in ("source", "id", "checksum")}
    return {**reference, "main_point": key["passages"][main_point], "candidates": candidates}


def _rows(path: Path) -> list[Row]:
    with path.open(encoding="utf-8") as lines:
        return list(map(json.loads, lines))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, help="the round's folder")
    parser.add_argument("--check", type=int, metavar="BATCH", help="only check this batch, and store nothing")
    options = parser.parse_args()
    if not (options.folder / KEY).exists():
        parser.error(f"{options.folder} has no {KEY}. Name a folder that training.sms.rounds wrote.")
    rows, faults = read_round(options.folder.resolve(), options.check)
    if faults or not rows:
        sys.exit("\n".join([*faults, "Nothing was stored."]))
    if options.check:
        print(f"All {len(rows)} lines are in order.")
    else:
        save(rows)
        print(f"Stored the ratings of {len(rows)} mails.")


if __name__ == "__main__":
    main()
