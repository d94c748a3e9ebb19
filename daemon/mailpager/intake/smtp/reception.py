"""What all connections of one server share: the way to the inbox, and the room that they compete for."""

import asyncio
import logging
import socket
from collections import deque
from collections.abc import Callable, Coroutine, Sequence
from typing import Protocol

from mailpager.config.intake import SmtpSettings
from mailpager.intake.inbox import Inbox
from mailpager.intake.smtp.access import Access
from mailpager.intake.smtp.content import Content

log = logging.getLogger(__name__)

Route = Callable[[str], Sequence[str]]

TRY_LATER = "451 4.3.0 Can't take the mail now, try again later"
CROWDED_OUT = "421 4.3.2 Too slow for a busy server, try again later"
FULL_SIZE_MAILS_ON_DISK = 10
REMEMBERED_WARNINGS = 100


class Client(Protocol):
    content: Content | None
    useful_at: float
    commit: asyncio.Task[None] | None

    @property
    def may_send(self) -> bool: ...

    def hang_up(self, farewell: str) -> None: ...


class Reception:
    def __init__(self, settings: SmtpSettings, inbox: Inbox, route: Route, lmtp: bool) -> None:
        self.settings = settings
        self.route = route
        self.lmtp = lmtp
        self.section = "lmtp" if lmtp else "smtp"
        self.hostname = socket.gethostname()  # aiosmtpd would ask DNS for each connection
        self.access = Access(settings, self.section)
        self.connections: set[Client] = set()
        self._inbox = inbox
        self._commits: set[asyncio.Task[None]] = set()
        self._one_large_mail = asyncio.Lock()
        self._warnings: deque[str] = deque(maxlen=REMEMBERED_WARNINGS)
        self._store_failure = ""
        self._closed = False

    def admit(self, client: Client) -> bool:
        """At the cap, the client that has gone longest without a mail gives way, or idlers could block all."""
        if self._closed:
            return False
        if len(self.connections) >= self.settings.max_connections:
            if not (waiting := [other for other in self.connections if not other.commit]):
                return False
            self.warn("max_connections is reached, so idle clients are dropped.")
            min(waiting, key=lambda other: (other.may_send, other.useful_at)).hang_up(CROWDED_OUT)
        self.connections.add(client)
        return True

    def limit_disk(self) -> None:
        """Drops the slowest sender of a large mail if unfinished mail takes too much room."""
        held = {client: client.content.on_disk for client in self.connections if client.content and not client.commit}
        if sum(held.values()) > FULL_SIZE_MAILS_ON_DISK * self.settings.max_size:
            min(filter(held.get, held), key=lambda client: client.useful_at).hang_up(CROWDED_OUT)

    def keep_running(self, commit: Coroutine[None, None, None]) -> asyncio.Task[None]:
        task = asyncio.create_task(commit)
        self._commits.add(task)
        task.add_done_callback(self._commits.discard)
        return task

    async def store(self, content: Content, recipients: Sequence[str]) -> str:
        """The answer to DATA, which is 250 only once the mail is committed."""
        if content.too_large:
            self.warn("refused a mail that is larger than max_size.")
            return "552 5.3.4 The mail is too large"
        try:
            if content.on_disk:
                async with self._one_large_mail:  # so that small mail is stored in between
                    await self._inbox.accept(await asyncio.to_thread(content.finished), recipients, self.section)
            else:
                await self._inbox.accept(content.finished().read(), recipients, self.section)
        except Exception as error:
            if self._store_failure != repr(error):
                log.error("%s: can't store mail (%s), so senders must try again. Check the disk.", self.section, error)
            self._store_failure = repr(error)
            return TRY_LATER
        self._store_failure = ""
        return "250 2.0.0 Stored"

    def warn(self, trouble: str) -> None:
        if trouble not in self._warnings:
            self._warnings.append(trouble)
            log.warning("%s: %s", self.section, trouble)

    async def close(self) -> None:
        """Lets the commits in hand finish and answer, and sends every client away."""
        self._closed = True
        while True:
            for client in [client for client in self.connections if not client.commit]:
                client.hang_up("421 4.3.2 Shutting down, try again later")
            if not self._commits:
                return
            await asyncio.wait(self._commits, return_when=asyncio.FIRST_COMPLETED)
