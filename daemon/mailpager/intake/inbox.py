"""Where SMTP, LMTP and IMAP hand mail over."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import IO, Protocol

from mailpager.store.schedules import UnreadCheck


@dataclass(frozen=True, slots=True)
class Cursor:
    """How far an IMAP folder has been read."""

    folder: str  # unique among all accounts
    position: str  # only the IMAP intake knows its form


class Inbox(Protocol):
    """The store, as the intake sees it. Each call returns once its work is committed, and raises if it is not."""

    async def accept(
        self,
        raw: bytes | IO[bytes],
        recipients: Sequence[str],
        source: str,
        cursor: Cursor | None = None,
        received: float | None = None,
        unread_check: UnreadCheck | None = None,
    ) -> None:
        """Store a mail for the named recipients, and the cursor in the same transaction.

        A large mail may come as a file, which holds it from its present position to its end.
        `received` is when a server got it, if that was before now.
        """

    async def hold_sender(self) -> None:
        """Waits for up to a second while mail is stored faster than it can be put in order."""

    async def unread_checks(self, folder: str) -> dict[int, UnreadCheck]:
        """By stored mail, those of the folder that are still to be made."""

    async def end_unread_check(self, mail_id: int, was_read: bool) -> None: ...

    async def mark(self, raw: bytes, recipients: Sequence[str], urgent: bool, cursor: Cursor, received: float) -> None:
        """Store a mail that the user moved to a folder of marks."""

    async def position(self, folder: str) -> str | None: ...

    async def advance(self, cursor: Cursor) -> None: ...

    async def mailbox_health(self, folder: str, fault: str | None) -> None:
        """Note that a folder is reachable (None), or why it isn't, with the remedy."""
