import os
import signal
from pathlib import Path

import pytest

from mailpager import pipeline
from mailpager.service import flood_judge
from mailpager.service.flood_judge import FloodJudge
from mailpager.service.inbox import StoredInbox
from mailpager.service.judging import BATCH_MAILS, FLOOD_JUDGE_MAILS, judge_waiting
from tests.support.daemon import MOVED_MEETING, SMALL_TALK, mail
from tests.support.pager import OTHER, Pager

RULES = '[[recipients.rules]]\npage = "never"\nsubject = "Lunch"\n'
TABLES = f'{OTHER}[[recipients]]\nname = "bo"\nphone = "+4915100000001"\ntopics = ["fire"]\n[topics]\nfire = ["smoke"]'
KINDS = [
    MOVED_MEETING,
    MOVED_MEETING | {"subject": "Lunch"},
    SMALL_TALK,
    {"subject": "Hall 2", "body": "There is smoke."},
    {"subject": "Sign in", "body": "Your login code is 481516."},
]


@pytest.fixture
def second():
    judge = FloodJudge()
    yield judge
    judge.stop()


def children():
    tasks = Path("/proc/self/task").glob("*/children")
    pids = [int(pid) for task in tasks for pid in task.read_text().split()]
    return [pid for pid in pids if b"flood_judge" in Path(f"/proc/{pid}/cmdline").read_bytes()]


async def flood(pager, second, count=BATCH_MAILS + 10, to=("me",)):
    for number in range(count):
        message = mail(**KINDS[number % len(KINDS)], Message_ID=f"<{number}@example.com>")
        await StoredInbox(pager.runtime).accept(message.as_bytes(), to, "smtp")
    await judge_waiting(pager.runtime, second)


async def test_a_flood_is_recorded_the_same_with_a_second_process(tmp_path, second, monkeypatch):
    async def records(name, judge):
        (tmp_path / name).mkdir()
        pager = Pager(tmp_path / name, RULES, TABLES)
        await flood(pager, judge, to=["me", "gone", "ana", "bo"])
        found = await pager.records()
        pager.close()
        return found

    alone = await records("alone", None)
    monkeypatch.delattr(pipeline, "judge")  # so only the child can judge
    assert await records("helped", second) == alone
    assert {record["recipient"] for record in alone if record["urgent"]} == {"me", "ana", "bo"}


async def test_a_child_that_dies_loses_no_mail_and_is_not_started_again_in_that_flood(make_pager, second, caplog):
    pager = make_pager("")
    await flood(pager, second, FLOOD_JUDGE_MAILS)
    os.kill(*children(), signal.SIGKILL)
    await flood(pager, second, 3 * BATCH_MAILS)
    assert [record["state"] for record in await pager.records()] == ["judged"] * (FLOOD_JUDGE_MAILS + 3 * BATCH_MAILS)
    assert caplog.text.count("in one process") == 1
    assert not children()


async def test_in_a_flood_only_the_mail_that_crashes_its_reader_is_set_aside(make_pager, second, monkeypatch):
    pager, read = make_pager(""), pipeline.read
    monkeypatch.setattr(pipeline, "read", lambda raw, *rest: 1 / 0 if b"<7@" in raw else read(raw, *rest))
    await flood(pager, second)
    assert [record["id"] for record in await pager.records() if record["state"] != "judged"] == [8]


async def test_the_child_is_small_and_lives_only_for_a_flood(make_pager, second, monkeypatch):
    pager = make_pager("")
    await flood(pager, second, FLOOD_JUDGE_MAILS - 1)
    assert (children(), second.linger()) == ([], None)
    for _ in range(2):
        monkeypatch.undo()
        await flood(pager, second)
        assert second.linger()
        (child,) = children()
        assert int(Path(f"/proc/{child}/statm").read_text().split()[1]) * 4096 < 32e6
        monkeypatch.setattr(flood_judge, "LINGER_SECONDS", 0)
        assert (second.linger(), children()) == (None, [])
