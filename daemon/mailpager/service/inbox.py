"""The inbox stores the mail that SMTP, LMTP and IMAP hand over, and wakes the worker that judges it."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from typing import IO

from mailpager.intake.inbox import Cursor
from mailpager.policy import quieting
from mailpager.service.logs import crash_site
from mailpager.service.runtime import Runtime
from mailpager.store import mails, notes, schedules
from mailpager.store.database import Db
from mailpager.store.schedules import UnreadCheck

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class StoredInbox:
    runtime: Runtime
    account: str = ""  # for IMAP

    async def accept(
        self,
        raw: bytes | IO[bytes],
        recipients: Sequence[str],
        source: str,
        cursor: Cursor | None = None,
        received: float | None = None,
        unread_check: UnreadCheck | None = None,
    ) -> None:
        config, now = self.runtime.config, self.runtime.now()
        phones = {name: config.phone_of(name) for name in recipients}

        def store(db: Db) -> None:
            mail_id = mails.add(db, raw, phones, source, min(received or now, now))
            if unread_check:
                schedules.add_unread_check(db, mail_id, unread_check)
            if cursor:
                _advance(db, cursor)

        await self.runtime.store.call(store)
        self.runtime.pacing.note_mail()
        self.runtime.mail_came.set()

    async def hold_sender(self) -> None:
        await self.runtime.pacing.hold_sender()

    async def unread_checks(self, folder: str) -> dict[int, UnreadCheck]:
        return await self.runtime.store.call(schedules.unread_checks, folder)

    async def end_unread_check(self, mail_id: int, was_read: bool) -> None:
        await self.runtime.store.call(schedules.end_unread_check, mail_id, was_read)
        self.runtime.mail_came.set()

    async def mark(self, raw: bytes, recipients: Sequence[str], urgent: bool, cursor: Cursor, received: float) -> None:
        runtime = self.runtime

        def judge() -> list[quieting.MarkedMail]:
            try:
                judged = runtime.pipeline.run(raw, runtime.config.people(recipients))
                return [
                    quieting.MarkedMail.of_mail(each.recipient.name, raw, each.mail, each.verdict, each.texts())
                    for each in judged
                ]
            except Exception as error:
                log.error("A mail in %s is no mark, since it can't be read: %s", cursor.folder, crash_site(error))
                return []

        def store(db: Db, marked: list[quieting.MarkedMail]) -> None:
            for mail in marked:
                quieting.mark(db, mail, urgent, runtime.now(), age=runtime.now() - received)
            _advance(db, cursor)

        await runtime.store.call(store, await runtime.off_loop(judge))
        await runtime.take_up_taught()

    async def position(self, folder: str) -> str | None:
        return await self.runtime.store.call(notes.IMAP_POSITION.get, folder)

    async def advance(self, cursor: Cursor) -> None:
        await self.runtime.store.call(_advance, cursor)

    async def mailbox_health(self, folder: str, fault: str | None) -> None:
        now = self.runtime.now()
        if fault:
            log.error("Mailbox %s: %s", folder, fault)
        else:
            log.info("Mailbox %s is being watched.", folder)
        health = notes.StoredHealth(ready=fault is None, detail=fault or "", since=now, account=self.account)
        await self.runtime.store.insist(notes.put_health, notes.MAILBOX_HEALTH, folder, health)


def _advance(db: Db, cursor: Cursor) -> None:
    notes.IMAP_POSITION.put(db, cursor.position, cursor.folder)
