"""The worker that takes each accepted mail through the pipeline, whatever the mail does to the code that reads it."""

import asyncio
import logging
import os
import re
import time
from collections.abc import Container, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from typing import NamedTuple, TypeVar

from mailpager.compose.sms import SmsTexts, cut_to_fit
from mailpager.compose.style import Style
from mailpager.config.recipient import Recipient
from mailpager.mail.model import Mail
from mailpager.mail.reader import read_headers
from mailpager.pipeline import Judged, Pipeline
from mailpager.policy import alerts, escalation, expectations
from mailpager.policy.alerts import Addressee, Decision, Incoming
from mailpager.policy.context import Context, Phrases
from mailpager.policy.matching.description import Description, describe
from mailpager.service.backlog import Backlog, Rank
from mailpager.service.logs import crash_site
from mailpager.service.runtime import Runtime, woken
from mailpager.service.writing import reworded
from mailpager.store import mails
from mailpager.store.alerts import senders_with_open
from mailpager.store.mails import Waiting
from mailpager.store.state_folder import private_file
from mailpager.text import gsm
from mailpager.text.secrets import masked
from mailpager.topics.verdict import Reason, Verdict

log = logging.getLogger(__name__)

T = TypeVar("T")

BATCH_MAILS, BATCH_BYTES = 64, 4 * 2**20
# The pipeline's thread works in turns of this length, between which new mail is looked at.
TURN_SECONDS = 0.1
# Composing one SMS can outlast a turn, so ranking gets several in a row.
RANKING_TURNS = 10
# An alarm overtakes up to this many mails. It bounds the memory.
MOST_IN_BACKLOG = 50_000
# A mail that has taken the whole process down this often is read less, and then not at all.
CRASHES_TO_SET_ASIDE, CRASHES_TO_LEAVE_UNREAD = 3, 5
_LINK_OR_CODE = re.compile(r"/|www\.|\d{4}")


class JudgedMail(NamedTuple):
    arrival: Waiting
    mail: Mail
    judged: list[Judged]  # for each recipient
    description: Description | None  # None if it is set aside


async def judge_mail(runtime: Runtime) -> None:
    # The mail that was in the pipeline when the daemon last stopped may be why it stopped.
    with suppress(FileNotFoundError, ValueError):
        await runtime.store.insist(mails.count_crash, int(runtime.store.path.with_suffix(".current").read_text()))
    while True:
        await judge_waiting(runtime)
        await woken(runtime.mail_came)


async def judge_waiting(runtime: Runtime) -> None:
    """Mail that has crashed the daemon comes last, so that it holds up no other."""
    with private_file(runtime.store.path.with_suffix(".current")).open("wb") as file:
        for crashed in (False, True):
            await _judge_in_order(runtime, _Turns(file.fileno()), crashed)


async def _judge_in_order(runtime: Runtime, turns: "_Turns", crashed: bool) -> None:
    """New mail is first ranked by its words alone, which is quick. Only sure alarms are dealt with meanwhile."""
    backlog, lag = turns.backlog, 0.0
    while True:
        await runtime.pacing.before_turn(lag)
        most = min(BATCH_MAILS, MOST_IN_BACKLOG - len(backlog))
        batch = await runtime.store.insist(mails.waiting, most, BATCH_BYTES, turns.last_id, crashed)
        if not (batch or backlog):
            return
        is_all_ranked = await runtime.off_loop(partial(turns.rank, runtime.pipeline, batch))
        is_all_ranked &= len(batch) < BATCH_MAILS
        lag = 0.0 if is_all_ranked else runtime.now() - batch[0].received
        batch.clear()  # or a large mail would stay in memory beside the next
        # An emergency may be among the mail that isn't ranked yet, so ranking gets most of the time.
        if not (ids := backlog.first(BATCH_MAILS, Rank.OTHER) if is_all_ranked else backlog.first(1, Rank.SURE_ALARM)):
            continue
        batch, alerting = await asyncio.gather(
            runtime.store.insist(mails.waiting_among, ids, BATCH_BYTES),
            runtime.store.insist(senders_with_open, backlog.senders(ids)),
        )
        if not batch:
            for mail_id in ids:  # a damaged store has lost them
                backlog.remove(mail_id)
        done = await runtime.off_loop(partial(turns.finish, runtime.pipeline, batch, alerting))
        batch.clear()
        await asyncio.gather(*(_record(runtime, *each) for each in done))


class _Turns:
    """The pipeline thread's work. A mail is `waiting` in the store until it is recorded, whatever is noted here."""

    def __init__(self, marker: int) -> None:
        self.backlog = Backlog()
        self.last_id = 0
        self._marker = marker

    def rank(self, pipeline: Pipeline, batch: list[Waiting]) -> bool:
        """Says whether the turn was enough for the whole batch."""
        for arrival in _for_turns(iter(batch), RANKING_TURNS):
            with self._working_on(arrival):
                _, mail, judged, description = judge_arrival(pipeline, arrival, words_only=True)
                self.backlog.add(arrival.id, mail, [each.verdict for each in judged], description)
            self.last_id = arrival.id
        return not batch or self.last_id == batch[-1].id

    def finish(
        self, pipeline: Pipeline, batch: list[Waiting], alerting: set[str]
    ) -> list[tuple[Incoming, list[Judged]]]:
        """`alerting` are the senders who have an open alert."""
        done = []
        for arrival in _for_turns(iter(batch), 1):
            self.backlog.remove(arrival.id)
            with self._working_on(arrival):
                judged = judge_arrival(pipeline, arrival)
                if any(each.verdict.urgent for each in judged.judged):
                    alerting.add(mails.sender_of(judged.mail))
                done.append((compose_arrival(pipeline, judged, alerting), judged.judged))
            if any(each.verdict.emergency for each in judged.judged):
                break
        return done

    @contextmanager
    def _working_on(self, arrival: Waiting) -> Iterator[None]:
        """Names the mail in a file, which outlives a crash of the process without the cost of a sync."""
        self._mark(str(arrival.id))
        yield
        self._mark("")

    def _mark(self, text: str) -> None:
        with suppress(OSError):  # a full disk
            os.pwrite(self._marker, text.ljust(20).encode(), 0)


def _for_turns(items: Iterator[T], turns: int) -> Iterator[T]:
    deadline = time.monotonic() + turns * TURN_SECONDS
    for item in items:
        yield item
        if time.monotonic() > deadline:
            return


def judge_arrival(pipeline: Pipeline, arrival: Waiting, words_only: bool = False) -> JudgedMail:
    recipients = [each for item in arrival.recipients.items() for each in pipeline.config.addressees_for(*item)]
    recipients = list({recipient.name: recipient for recipient in recipients}.values())
    why = "the daemon stopped again and again while reading it"
    if arrival.crashes < CRASHES_TO_SET_ASIDE:
        try:
            judged = pipeline.run(arrival.raw, recipients, arrival.received, words_only)
            gravest = max(judged, key=lambda each: (each.verdict.emergency, each.verdict.urgent))
            return JudgedMail(replace(arrival, raw=b""), gravest.mail, judged, describe(gravest.mail, gravest.verdict))
        except Exception as error:
            why = crash_site(error)
    mail = Mail(trouble=f"set aside: {why}")
    if arrival.crashes < CRASHES_TO_LEAVE_UNREAD:
        with suppress(Exception):
            mail = read_headers(arrival.raw, pipeline.config.languages, mail.trouble)
    judged = [_judged_by_header(pipeline, mail, recipient) for recipient in recipients]
    return JudgedMail(replace(arrival, raw=b""), mail, judged, None)


def _judged_by_header(pipeline: Pipeline, mail: Mail, recipient: Recipient) -> Judged:
    """Nobody knows what its text says, so it is urgent, unless a veto holds."""
    unknown = Verdict(True, reasons=(Reason("It could not be read, so it may be urgent."),), urgency=0.5)
    with suppress(Exception):
        judged = pipeline.judge(mail, recipient, words_only=True)
        return judged if judged.verdict.urgent or judged.verdict.vetoed else replace(judged, verdict=unknown)
    return Judged(recipient, mail, unknown, Style())


def compose_arrival(pipeline: Pipeline, judged: JudgedMail, alerting: Container[str]) -> Incoming:
    """Composing is the slowest stage, so mail that isn't urgent is composed only if its sender is `alerting`."""
    arrival, mail, description = judged.arrival, judged.mail, judged.description
    if description:
        try:
            may_be_news = mails.sender_of(mail) in alerting
            addressees = [_addressee(pipeline, each, description, may_be_news) for each in judged.judged]
            return Incoming(arrival, mail, addressees, description)
        except Exception as error:
            mail = replace(mail, trouble=f"set aside: {crash_site(error)}")
    log.error("Mail %d was %s", arrival.id, mail.trouble)
    return Incoming(arrival, mail, [_addressee_of_header(pipeline, each) for each in judged.judged], None)


def _addressee(pipeline: Pipeline, judged: Judged, description: Description, may_be_news: bool) -> Addressee:
    recipient, verdict = judged.recipient, judged.verdict
    if not (verdict.urgent or (may_be_news and alerts.may_be_sent(verdict, description))):
        return Addressee(recipient, verdict, None)
    wants_ok = escalation.wants_ok(pipeline.config, recipient, judged.mail, verdict, description)
    ending = escalation.ending(pipeline.config, Phrases(pipeline.config.language_of(recipient)), wants_ok, number=999)
    return Addressee(recipient, verdict, judged.texts(reserved=len(ending)), wants_ok)


def _addressee_of_header(pipeline: Pipeline, judged: Judged) -> Addressee:
    """Sender and subject go out. If even they can't be composed, words that could be a link or a code are left out."""
    mail, suffix = judged.mail, Phrases(pipeline.config.language_of(judged.recipient)).say("unreadable")
    subject = " ".join(word for word in masked(mail.subject).split() if not _LINK_OR_CODE.search(word))
    text = gsm.fold(f"{mail.sender_address}: {subject}").strip(": ")
    with suppress(Exception):
        text = replace(judged, mail=replace(mail, passages=())).sms(reserved=len(suffix)).text
    wants_ok = escalation.wants_ok(pipeline.config, judged.recipient, mail, judged.verdict, None)
    texts = SmsTexts(cut_to_fit(text, suffix=suffix).strip())
    return Addressee(judged.recipient, judged.verdict, texts if judged.verdict.urgent else None, wants_ok)


def record(context: Context, incoming: Incoming) -> list[Decision]:
    decisions = alerts.admit(context, incoming)
    expectations.note_mail(context, incoming)
    return decisions


async def _record(runtime: Runtime, incoming: Incoming, judged: list[Judged]) -> None:
    try:
        with reworded(runtime, incoming, judged) as noted:
            decisions = await runtime.apply(record, noted)
    except Exception as error:
        # Without its description it is compared with no other mail, and goes out by its own verdict.
        log.error("Mail %d was set aside: %s", incoming.arrival.id, crash_site(error))
        decisions = await runtime.apply(alerts.admit, replace(incoming, description=None))
    if runtime.config.expect or any(map(any, decisions)):
        runtime.queue_changed.set()
