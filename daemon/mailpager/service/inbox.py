"""The one door by which SMTP, LMTP and IMAP put mail in the store."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from typing import IO

from mailpager.intake.inbox import Cursor
from mailpager.service.runtime import Runtime
from mailpager.store import mails, marks, notes
from mailpager.store.database import Db

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class StoredInbox:
    runtime: Runtime
    account: str = ""  # for IMAP

    async def accept(
        self, raw: bytes | IO[bytes], recipients: Sequence[str], source: str, cursor: Cursor | None = None
    ) -> None:
        def store(db: Db) -> None:
            mails.add(db, raw, recipients, source, self.runtime.now())
            if cursor:
                _advance(db, cursor)

        await self.runtime.store.call(store)
        self.runtime.mail_came.set()

    async def mark(self, raw: bytes, recipients: Sequence[str], urgent: bool, cursor: Cursor) -> None:
        def store(db: Db) -> None:
            for recipient in recipients:
                marks.add(db, marks.StoredMark(recipient, marks.ANY_TOPIC, urgent, raw))
            _advance(db, cursor)

        await self.runtime.store.call(store)

    async def position(self, folder: str) -> str | None:
        position: str | None = await self.runtime.store.call(notes.get, f"cursor:{folder}")
        return position

    async def advance(self, cursor: Cursor) -> None:
        await self.runtime.store.call(_advance, cursor)

    async def mailbox_health(self, folder: str, fault: str | None) -> None:
        now = self.runtime.now()
        if fault:
            log.error("Mailbox %s: %s", folder, fault)
        else:
            log.info("Mailbox %s is being watched.", folder)
        await self.runtime.store.insist(
            notes.put_health, f"mailbox:{folder}", fault is None, fault or "", now, account=self.account
        )


def _advance(db: Db, cursor: Cursor) -> None:
    notes.put(db, f"cursor:{cursor.folder}", cursor.position)
