import pytest

from mailpager.service.inbox import StoredInbox
from mailpager.service.pacing import (
    BURST_MAILS,
    BURST_SECONDS,
    CALM_SECONDS,
    LAG_SECONDS,
    LONGEST_HOLD_SECONDS,
    PAUSE_SECONDS,
    Pacing,
)
from tests.support.daemon import mail


def about(seconds):
    return pytest.approx(seconds, abs=0.06)


class Senders:
    """They send at `per_second`, on a clock that moves only in `sleep`."""

    def __init__(self, per_second):
        self.now, self.per_second, self.until, self._owed = 0.0, per_second, float("inf"), 0.0
        self.pacing = Pacing(lambda: self.now, self.sleep)

    async def sleep(self, seconds):
        for _ in range(round(seconds * 1000)):
            self.now += 0.001
            self._owed += self.per_second / 1000 * (self.now < self.until)
            if self._owed >= 1:
                self._owed -= 1
                self.pacing.note_mail()

    async def duration(self, waiting):
        started = self.now
        await waiting
        return self.now - started

    async def pause_after(self, work_seconds, lag=0):
        await self.sleep(work_seconds)
        return await self.duration(self.pacing.before_turn(lag))


@pytest.mark.parametrize(("per_second", "mails"), [(30, 100), (1000, BURST_MAILS - 1)], ids=["steady", "a few at once"])
async def test_judging_never_waits_for_mail_that_is_no_burst(per_second, mails):
    senders = Senders(per_second)
    senders.until = mails / per_second
    assert {await senders.pause_after(0.01) for _ in range(100)} == {0}


async def test_a_pause_ends_with_its_burst():
    senders = Senders(500)
    senders.until = 0.5
    assert await senders.pause_after(0.1) == about(0.4 + BURST_SECONDS)


async def test_a_flood_gets_one_pause_and_the_next_after_a_calm():
    senders = Senders(500)
    assert sum([await senders.pause_after(0.1) for _ in range(200)]) == about(PAUSE_SECONDS)
    senders.per_second = 1
    await senders.sleep(CALM_SECONDS + 1)
    senders.per_second = 500
    assert await senders.pause_after(0.1) == about(PAUSE_SECONDS)


async def test_judging_does_not_pause_while_ranking_is_behind():
    assert await Senders(500).pause_after(0.1, lag=0.1) == 0


async def test_a_sender_is_held_for_a_bounded_time_and_only_while_ranking_is_far_behind():
    senders, holds = Senders(1), []
    for lag in (LAG_SECONDS / 2, LAG_SECONDS * 2, 0):
        await senders.pacing.before_turn(lag)
        holds.append(await senders.duration(senders.pacing.hold_sender()))
    assert holds == [0, about(LONGEST_HOLD_SECONDS), 0]


async def test_the_inbox_and_the_judging_worker_keep_the_pace(pager):
    senders = Senders(0)
    pager.runtime.pacing = senders.pacing
    for number in range(BURST_MAILS):
        await pager.store(mail(subject=f"Pump {number} stopped"))
    assert await senders.duration(pager.work()) > 0
    assert len(pager.texts) == BURST_MAILS
    await senders.pacing.before_turn(LAG_SECONDS * 2)
    assert await senders.duration(StoredInbox(pager.runtime).hold_sender()) > 0
