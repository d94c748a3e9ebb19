import asyncio

import pytest

from mailpager import pipeline
from mailpager.service import judging
from mailpager.service.inbox import StoredInbox
from mailpager.service.judging import CRASHES_TO_LEAVE_UNREAD, CRASHES_TO_SET_ASIDE, judge_mail
from mailpager.store import mails, queue
from mailpager.topics import judge
from tests.support.daemon import PHONE, mail
from tests.support.modem import until

TOPICAL = ('topics = ["fire"]', '[topics]\nfire = ["smoke"]')
INCIDENTS, MONITOR = 'topics = ["incidents"]', "mon <mon@example.org>"
ALARM = ("db1 is DOWN", "CRITICAL: db1 is not responding.")
CHAT = "I was so glad to see the photos of your garden, and we all think that it has never been as lovely as this."


def crash_on_poison(monkeypatch, stage):
    real = getattr(pipeline, stage)

    def fragile(subject, *rest):
        if "poison" in repr(subject):
            raise ValueError("secret words of the mail")
        return real(subject, *rest)

    monkeypatch.setattr(pipeline, stage, fragile)


@pytest.mark.parametrize("stage", ["read", "judge", "compose_texts"])
async def test_a_mail_that_crashes_a_stage_is_set_aside_but_its_header_goes_out(make_pager, monkeypatch, caplog, stage):
    pager = make_pager(*TOPICAL)
    crash_on_poison(monkeypatch, stage)
    await pager.alert("Hall 2", "There is smoke and poison.")
    await pager.alert("Hall 3", "There is smoke.")
    assert pager.texts == ["mon: Hall 2 (mail unreadable)", "mon: Hall 3: There is smoke."]
    assert [record["state"] for record in await pager.records()] == ["set aside", "judged"]
    assert "ValueError" in caplog.text
    assert "secret words" not in caplog.text


async def test_the_header_goes_out_without_links_even_if_it_is_what_crashes_the_composer(pager, monkeypatch):
    crash_on_poison(monkeypatch, "compose_texts")
    crash_on_poison(monkeypatch, "compose")
    await pager.alert("Leak of poison https://example.org/x")
    assert pager.texts == ["mon@example.org: Leak of poison (mail unreadable)"]


async def test_spam_that_crashes_a_stage_stays_quiet(make_pager, monkeypatch):
    pager = make_pager(*TOPICAL)
    crash_on_poison(monkeypatch, "read")
    await pager.take(mail(subject="Smoke", body="poison", X_Spam_Flag="YES"))
    assert pager.texts == []


@pytest.mark.parametrize(("crashes", "shown"), [(CRASHES_TO_SET_ASIDE, "Hall 2"), (CRASHES_TO_LEAVE_UNREAD, "")])
async def test_a_mail_that_keeps_taking_the_process_down_is_read_no_more(pager, crashes, shown):
    store = pager.runtime.store
    await StoredInbox(pager.runtime).accept(mail(subject="Hall 2", body="Deadly.").as_bytes(), ["me"], "smtp")
    for _ in range(crashes):
        await store.call(mails.count_crash, 1)
    worker = asyncio.create_task(judge_mail(pager.runtime))
    await until(pager.runtime.queue_changed.is_set)
    worker.cancel()
    await pager.work()
    (text,) = pager.texts
    assert text.endswith(f"{shown} (mail unreadable)".strip())
    assert "Deadly" not in text


async def test_sql_and_control_characters_in_a_mail_stay_text(pager):
    subject = "'); DROP TABLE sms; --"
    await pager.take(f"Subject: {subject}\nMessage-ID: <\xff\x00@x>\n\n\x1b[2J\x1a Pump\x00 off".encode("latin-1"))
    assert (await pager.records())[0]["subject"] == subject
    assert pager.texts[0].isprintable()


async def test_a_mail_that_takes_the_process_down_holds_up_no_other_and_is_set_aside(pager, monkeypatch):
    class ProcessDied(BaseException):
        pass

    def deadly(mail, *rest, real=pipeline.compose_texts):
        if "poison" in repr(mail):
            raise ProcessDied
        return real(mail, *rest)

    monkeypatch.setattr(pipeline, "compose_texts", deadly)
    for number in range(6):
        await pager.store(mail(subject=f"Hall {number}", body="poison" if number == 2 else ""))
    for start in range(CRASHES_TO_SET_ASIDE):
        with pytest.raises(ProcessDied):
            await judge_mail(pager.runtime)
        await pager.restart()
        if start:
            assert await pager.runtime.store.call(mails.count_waiting) == 1
    pager.runtime.queue_changed.clear()
    worker = asyncio.create_task(judge_mail(pager.runtime))
    await until(pager.runtime.queue_changed.is_set)
    worker.cancel()
    await pager.work()
    assert pager.texts == [*(f"Ola: Hall {number}" for number in (0, 1, 3, 4, 5)), "Ola: Hall 2 (mail unreadable)"]


async def test_an_emergency_is_composed_and_sent_before_the_urgent_mail_that_came_before_it(pager, monkeypatch):
    composed, real = [], pipeline.compose_texts
    monkeypatch.setattr(pipeline, "compose_texts", lambda *given: composed.append(given[0].subject) or real(*given))
    monkeypatch.setattr(judging, "TURN_SECONDS", 60)
    for number in range(40):
        await pager.store(mail(subject=f"Pump {number} stopped"))
    await pager.store(mail(subject="FIRE ZONE 03"))
    await pager.work()
    assert (composed[0], pager.texts[:2]) == ("FIRE ZONE 03", ["Ola: FIRE ZONE 03", "Ola: Pump 0 stopped"])


@pytest.mark.parametrize("code", ["481516", "maple-tiger", "Maple-Tiger-Zinc"])
async def test_a_sign_in_code_stays_out_of_the_sms_when_everything_pages(pager, code):
    await pager.alert(f"Your login code is {code}", f"Your login code is {code}. It is valid for ten minutes.")
    (text,) = pager.texts
    assert "login code" in text
    assert code[:5].lower() not in text.lower()


async def store_many(pager, count, subject, sender="Ola <ola@example.org>"):
    def add(db):
        for number in range(count):
            mails.add(db, mail(sender, f"{subject} {number}").as_bytes(), {"me": PHONE}, "smtp", pager.now)

    await pager.runtime.store.call(add)


async def notes_by_mail(pager):
    return {record["id"]: record["note"] for record in await pager.records()}


async def test_a_sure_alarm_does_not_wait_for_a_thousand_doubtful_mails(make_pager, monkeypatch):
    class Enough(BaseException):
        pass

    def only_the_alarm(mail, real=judge.meaning_of):
        if "db1" not in mail.subject:
            raise Enough
        return real(mail)

    pager = make_pager(INCIDENTS)
    monkeypatch.setattr(judge, "meaning_of", only_the_alarm)
    monkeypatch.setattr(judging, "TURN_SECONDS", 0)  # so that each mail is recorded before the next is judged
    await store_many(pager, 1200, "Note", MONITOR)
    await pager.store(mail(MONITOR, *ALARM))
    with pytest.raises(Enough):
        await judging.judge_waiting(pager.runtime)
    assert await pager.runtime.store.call(mails.count_waiting) == 1200
    assert await pager.runtime.store.call(queue.count, queue.State.QUEUED) == 1


async def test_pacing_hears_how_far_ranking_is_behind_until_it_has_caught_up(pager, monkeypatch):
    lags = []

    async def before_turn(lag):
        lags.append(lag)

    monkeypatch.setattr(pager.runtime.pacing, "before_turn", before_turn)
    monkeypatch.setattr(judging, "TURN_SECONDS", 60)
    await store_many(pager, judging.BATCH_MAILS + 1, "Note")
    pager.now += 7
    await judging.judge_waiting(pager.runtime)
    assert (lags[:2], set(lags[2:])) == ([0, 7], {0})


@pytest.mark.parametrize("subject", ["CH1 WALK-IN -4.2C HI", "Awaria pompy w piwnicy, poziom wody rosnie"])
async def test_a_terse_or_foreign_mail_is_judged_before_ordinary_mail(make_pager, monkeypatch, subject):
    asked, real = [], judge.meaning_of
    pager = make_pager(INCIDENTS)
    monkeypatch.setattr(judge, "meaning_of", lambda mail: asked.append(mail.subject) or real(mail))
    monkeypatch.setattr(judging, "TURN_SECONDS", 60)
    for number in range(3):
        await pager.store(mail(subject=f"Photos {number}", body=CHAT))
    await pager.store(mail(MONITOR, subject))
    await pager.work()
    assert asked == [subject, "Photos 0", "Photos 1", "Photos 2"]


async def test_good_news_is_composed_only_if_its_sender_has_an_open_alert(make_pager, monkeypatch):
    composed, real = [], pipeline.compose_texts
    pager = make_pager(*TOPICAL)
    monkeypatch.setattr(pipeline, "compose_texts", lambda *given: composed.append(given[0].subject) or real(*given))
    await pager.alert("Backup OK", sender=MONITOR)
    for subject in ("PROBLEM: smoke sensor 2", "RESOLVED: sensor 2"):
        await pager.store(mail(MONITOR, subject))
    await pager.store(mail("other@example.org", "RESOLVED: sensor 3"))
    await pager.work()
    assert composed == ["PROBLEM: smoke sensor 2", "RESOLVED: sensor 2"]


async def test_an_all_clear_stays_behind_its_doubtful_alert(make_pager):
    pager = make_pager(INCIDENTS)
    for subject in ("Pump 2 alm", "Pump 2 OK"):
        await pager.store(mail(MONITOR, subject))
    await pager.store(mail("other@example.org", *ALARM))
    await pager.work()
    assert (await notes_by_mail(pager))[2] == "the all-clear of an earlier alert"
    assert "db1" in pager.texts[0]


async def test_an_alarm_does_not_overtake_the_all_clear_of_its_last_outage(make_pager):
    pager = make_pager(INCIDENTS)
    await pager.alert(*ALARM, sender=MONITOR)
    await pager.store(mail(MONITOR, "db1 is UP"))
    await store_many(pager, 3, "Note", MONITOR)
    await pager.store(mail(MONITOR, *ALARM))
    await pager.work()
    assert (await notes_by_mail(pager))[2] == "the all-clear of an earlier alert"
    assert "DOWN" in pager.texts[-1]
