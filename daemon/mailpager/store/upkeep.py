"""Erases old text, and mends what a clock that was set back left in the future."""

from mailpager.store import notes
from mailpager.store.database import BUSY_SECONDS, Db

# Rows without text outlive it, for the monthly cap and the history.
KEEP_ROWS_SECONDS = 90 * 86400
BATCH = 200
READER_WAIT_MILLISECONDS = 250
_CLOSED = "+state NOT IN ('queued', 'held', 'sending', 'unsure')"
# Mail whose SMS is still to be sent keeps its text until then; but after STOP, not for ever.
KEEP_HELD_SECONDS = 7 * 86400
_STILL_NEEDED = """SELECT mail_id FROM sms WHERE +mail_id IS NOT NULL
                   AND (state IN ('queued', 'sending', 'unsure') OR (state = 'held' AND +created > :held_since))"""


def erase_some(db: Db, now: float, keep_seconds: float) -> bool:
    """Does one short batch, so that intake never waits long. Returns whether there may be more."""
    before = now - keep_seconds
    times = {"before": before, "held_since": min(before, now - KEEP_HELD_SECONDS)}
    old = db.execute(
        f"""SELECT id FROM bodies CROSS JOIN mails ON id = mail_id
            WHERE +received < :before AND state != 'waiting' AND id NOT IN ({_STILL_NEEDED}) LIMIT {BATCH}""",
        times,
    ).fetchall()
    for statement in (
        "DELETE FROM bodies WHERE mail_id = ?",
        "DELETE FROM alerts WHERE mail_id = ?",
        "UPDATE mails SET sender = '', subject = '' WHERE id = ?",
        "UPDATE verdicts SET reasons = '[]' WHERE mail_id = ?",
    ):
        db.executemany(statement, old)
    blanked = db.execute(
        f"""UPDATE sms SET text = '', sender = '' WHERE id IN (
              SELECT id FROM sms WHERE text != '' AND created < :before
              AND ({_CLOSED} OR (+state = 'held' AND created < :held_since)) LIMIT {BATCH})""",
        times,
    ).rowcount
    long_ago = min(before, now - KEEP_ROWS_SECONDS)
    deleted = db.execute(
        f"DELETE FROM mails WHERE id IN (SELECT id FROM mails WHERE received < ? AND state != 'waiting' LIMIT {BATCH})",
        (long_ago,),
    ).rowcount
    deleted += db.execute(
        f"""DELETE FROM sms WHERE created < ?
            AND id IN (SELECT id FROM sms WHERE {_CLOSED} ORDER BY id LIMIT {BATCH})""",
        (long_ago,),
    ).rowcount
    return bool(old or blanked or deleted)


def empty_log(db: Db) -> None:
    """Erased text lingers in the write-ahead log until this. A checkpoint can't run in a transaction."""
    # It waits for readers, such as `history` in a pager, and no mail is stored meanwhile. So it soon gives up.
    db.execute(f"PRAGMA busy_timeout = {READER_WAIT_MILLISECONDS}")
    try:
        db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    finally:
        db.execute(f"PRAGMA busy_timeout = {BUSY_SECONDS * 1000}")


def pull_back(db: Db, now: float, longest_wait: float) -> None:
    """After the clock was set back, nothing may wait, or count against a cap, for the length of the jump."""
    db.execute("UPDATE attempts SET started = ?1 WHERE started > ?1 + 60", (now,))
    db.execute("UPDATE escalations SET due = ?1 + wait WHERE due > ?1 + wait + 60", (now,))
    db.execute(
        "UPDATE sms SET due = ?1 WHERE state IN ('queued', 'unsure', 'held') AND due > ?1 + ?2 + 60",
        (now, longest_wait),
    )
    for kind in ("transport", "mailbox", "mute"):
        for name, note in notes.of_kind(db, kind).items():
            if note["since"] > now + 60:
                moved = {key: note[key] + now - note["since"] for key in ("since", "until") if note.get(key)}
                notes.put(db, f"{kind}:{name}", note | moved)
