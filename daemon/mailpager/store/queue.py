"""The outbox table: every SMS, in one of the named states."""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from enum import StrEnum
from typing import Any, NamedTuple

from mailpager.store.database import Db


class Kind(StrEnum):
    ALERT = "alert"  # stands for one mail
    DIGEST = "digest"  # sums up held ones
    NOTICE = "notice"  # about the pager itself
    ANSWER = "answer"  # to a reply from the phone
    TEST = "test"  # from `mailpager send`


class State(StrEnum):
    QUEUED = "queued"
    HELD = "held"  # for a digest; `note` says why
    SENDING = "sending"
    UNSURE = "unsure"  # it possibly went out, and waits for its report
    SENT = "sent"
    DELIVERED = "delivered"
    DIGESTED = "digested"
    CANCELLED = "cancelled"
    FAILED = "failed"


OPEN = (State.QUEUED, State.HELD, State.SENDING, State.UNSURE)
RETRIED = "retried"


@dataclass(frozen=True, slots=True)
class Outgoing:
    recipient: str
    phone: str
    kind: Kind
    text: str
    created: float  # for an alert, when its mail came
    state: State = State.QUEUED
    note: str = ""
    due: float = 0.0  # when to try it, to stop waiting for its report, or to sum it up
    refusals: int = 0
    suffix: str = ""  # the end of the text that is not from the mail
    is_draft: bool = False  # the text is only sender and subject, and is composed before it is sent
    mail_id: int | None = None
    sender: str = ""
    urgency: float = 1.0
    breaks_through: bool = False
    digest_id: int | None = None
    id: int = 0


class Backlog(NamedTuple):
    """What is held for one recipient."""

    recipient: str
    first_due: float
    last_due: float


_COLUMNS = [field.name for field in fields(Outgoing) if field.name != "id"]
_INSERT = f"INSERT INTO sms ({', '.join(_COLUMNS)}) VALUES ({', '.join('?' * len(_COLUMNS))}) RETURNING id"


def add(db: Db, sms: Outgoing) -> int:
    return int(db.execute(_INSERT, [getattr(sms, column) for column in _COLUMNS]).fetchone()[0])


def update(db: Db, /, sms_id: int, **changes: Any) -> None:
    db.execute(
        f"UPDATE sms SET {', '.join(f'{name} = ?' for name in changes)} WHERE id = ?", (*changes.values(), sms_id)
    )


def _select(db: Db, condition: str, *values: object) -> list[Outgoing]:
    rows = db.execute(f"SELECT * FROM sms WHERE {condition}", values)
    return [Outgoing(kind=Kind(row.pop("kind")), state=State(row.pop("state")), **row) for row in map(dict, rows)]


def get(db: Db, sms_id: int | None) -> Outgoing | None:
    return next(iter(_select(db, "id = ?", sms_id)), None)


def in_state(db: Db, state: State, most: int = -1) -> list[Outgoing]:
    return _select(db, "state = ? ORDER BY due, id LIMIT ?", state, most)


def due_in(db: Db, state: State, now: float) -> list[Outgoing]:
    return _select(db, "state = ? AND due <= ? ORDER BY id", state, now)


def first_in_line(db: Db, now: float) -> Iterator[Outgoing]:
    """For each phone its oldest queued SMS, if that is due and none is on its way there. Oldest first."""
    # Mostly the oldest of all can go, and then a thousand other lines need no look.
    oldest = """id = (SELECT id FROM sms INDEXED BY sms_in_line WHERE state = 'queued' ORDER BY created, id LIMIT 1)
                AND due <= ? AND phone NOT IN (SELECT phone FROM sms WHERE state = 'sending')"""
    first = _select(db, oldest, now)
    yield from first
    yield from (sms for sms in _heads_of_lines(db, now) if sms not in first)


def _heads_of_lines(db: Db, now: float) -> list[Outgoing]:
    # The recursion steps from phone to phone in the index, so a long line costs no more than a short one.
    return _select(
        db,
        """id IN (
             WITH RECURSIVE lines (phone) AS (
               SELECT min(phone) FROM sms WHERE state = 'queued'
               UNION ALL
               SELECT (SELECT min(phone) FROM sms WHERE state = 'queued' AND phone > lines.phone)
               FROM lines WHERE phone IS NOT NULL
             )
             SELECT (SELECT id FROM sms WHERE state = 'queued' AND phone = lines.phone ORDER BY created, id LIMIT 1)
             FROM lines WHERE phone NOT IN (SELECT phone FROM sms WHERE state = 'sending')
           ) AND +due <= ? ORDER BY created, id""",
        now,
    )


def members_of(db: Db, digest_id: int) -> list[Outgoing]:
    return _select(db, "digest_id = ? ORDER BY id", digest_id)


def last_about_mail(db: Db, recipient: str) -> Outgoing | None:
    """The latest SMS that showed this recipient a mail."""
    condition = """recipient = ? AND mail_id IS NOT NULL AND +state IN ('sending', 'unsure', 'sent', 'delivered')
                   ORDER BY id DESC LIMIT 1"""
    return next(iter(_select(db, condition, recipient)), None)


def count(db: Db, state: State) -> int:
    return int(db.execute("SELECT count(*) FROM sms WHERE state = ?", (state,)).fetchone()[0])


def hold_late(db: Db, before: float, reason: str, now: float) -> None:
    """Alerts that have been in line too long wait for a digest instead, unless the user asked to retry them."""
    db.execute(
        """UPDATE sms SET state = 'held', note = ?, due = ?
           WHERE state = 'queued' AND kind IN ('alert', 'notice') AND +created <= ? AND note != ?""",
        (reason, now, before, RETRIED),
    )


def backlogs(db: Db) -> list[Backlog]:
    statement = (
        "SELECT recipient, min(due), max(due) FROM sms INDEXED BY sms_held WHERE state = 'held' GROUP BY recipient"
    )
    return [Backlog(*row) for row in db.execute(statement)]


def held_for(db: Db, recipient: str, only_breaking_through: bool, most: int = -1) -> list[Outgoing]:
    """The most urgent first."""
    condition = """id IN (SELECT id FROM sms INDEXED BY sms_held WHERE state = 'held' AND recipient = ?)
                   AND breaks_through >= ? ORDER BY urgency DESC, id LIMIT ?"""
    return _select(db, condition, recipient, only_breaking_through, most)


def open_digest(db: Db, recipient: str) -> Outgoing | None:
    condition = "state IN ('queued', 'sending') AND +recipient = ? AND kind = 'digest'"
    return next(iter(_select(db, condition, recipient)), None)


def count_answers(db: Db, recipient: str, since: float, until: float) -> int:
    statement = "SELECT count(*) FROM sms WHERE kind = 'answer' AND recipient = ? AND created > ? AND created <= ?"
    return int(db.execute(statement, (recipient, since, until)).fetchone()[0])


def failed_after(db: Db, since: float, most: int) -> list[Outgoing]:
    """The `due` of a failed SMS is when it failed."""
    return _select(db, "state = 'failed' AND due > ? ORDER BY due DESC LIMIT ?", since, most)


def is_idle(db: Db) -> bool:
    """Whether nothing waits for time to pass."""
    waiting = (
        "SELECT 1 FROM sms WHERE state IN ('queued', 'held', 'unsure') UNION ALL SELECT 1 FROM escalations LIMIT 1"
    )
    return db.execute(waiting).fetchone() is None


def escalated(db: Db, mail_id: int) -> list[Outgoing]:
    """The SMS of a mail to people whom it wasn't addressed to."""
    condition = (
        "mail_id = ?1 AND +kind = 'alert' AND +recipient NOT IN (SELECT recipient FROM verdicts WHERE mail_id = ?1)"
    )
    return _select(db, condition, mail_id)
