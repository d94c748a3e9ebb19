"""A round of ratings goes from the candidates to the readers, and from there into the training data."""

import random
from dataclasses import replace
from functools import partial

import pytest

from mailpager.compose.search import candidates
from tests.support.composing import CHAT, RandomDecoder
from training import corpus
from training.sms import ratings, rounds

QUESTION = "Could you send the signed stock list to Omar by Thursday noon?"
NEWS = "The audit\nmeeting starts on Friday at 9 in the café. The van leaves on Monday at 8 from the north gate."
BODY = " ".join([CHAT[0], QUESTION, NEWS, "Please call the depot on 555-0142 about the new pallets.", CHAT[1]])
GOOD = "1 2 A5 B4 C3n D2nm E1m F2n"


@pytest.fixture
def drawn(tmp_path, monkeypatch):
    monkeypatch.setattr(candidates, "Decoder", partial(RandomDecoder, 1))  # so there are candidates for every letter
    row = {"lang": "en", "from": "Dana <d@example.org>", "subject": "Audit", "body": BODY, "unsure": False}
    mail = corpus.of_written(row | {"id": "a", "topics": {"deadlines": []}}, "own")
    (task,) = rounds.draw([mail], 2, random.Random(0))
    rounds.write([task], tmp_path / "first", batches=1)
    return task, tmp_path / "first"


def rated(folder, lines):
    (folder / "batch-1.ratings").write_text(lines)
    return ratings.read_round(folder)


def test_the_stored_ratings_give_back_the_texts_that_were_read_but_hold_none_of_them(drawn, tmp_path):
    (task, folder), store = drawn, tmp_path / "store.jsonl"
    assert f"2 {QUESTION}" in (folder / "batch-1.txt").read_text()
    rows, faults = rated(folder, GOOD)
    for _ in range(2):
        ratings.save(rows, store)
    (loaded,) = ratings.load([task.labelled], store)
    assert (faults, loaded.round, loaded.main_point) == ([], "first", QUESTION)
    assert [each.text for each in loaded.candidates] == [sms.text for sms in task.candidates]
    assert [each[1:] for each in loaded.candidates[2:5]] == [(3, False, False), (2, False, True), (1, True, True)]
    assert "stock" not in store.read_text()
    with pytest.raises(ValueError, match="has changed"):
        list(ratings.load([replace(task.labelled, row=task.labelled.row | {"body": "Hi. " + BODY})], store))


@pytest.mark.parametrize(
    ("lines", "fault"),
    [
        ("", "no line for 1 of its mails"),
        (f"{GOOD}\n{GOOD}", "line 2: mail 1 is not in this batch, or is rated twice"),
        (GOOD.replace("1 2", "1 9"), "the main point is '9'"),
        (GOOD.replace("A5", "A6"), "one rating for each"),
        (GOOD.removesuffix(" F2n"), "one rating for each"),
    ],
)
def test_a_faulty_line_is_named(drawn, lines, fault):
    assert fault in " ".join(rated(drawn[1], lines)[1])
