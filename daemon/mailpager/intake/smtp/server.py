"""The SMTP and LMTP server: it listens, caps its connections, and stores their mail."""

import asyncio
import logging
import socket
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from functools import partial

from mailpager.config.intake import SmtpSettings
from mailpager.intake.inbox import Inbox
from mailpager.intake.smtp.access import Access
from mailpager.intake.smtp.connection import Connection
from mailpager.intake.smtp.data import IncomingMail
from mailpager.intake.smtp.refusals import Refusal, RefusalLog
from mailpager.intake.smtp.sockets import Sockets

log = logging.getLogger(__name__)
# aiosmtpd logs every command, with addresses and whatever else a client types.
logging.getLogger("mail.log").setLevel(logging.CRITICAL)

Route = Callable[[str], Sequence[str]]

BACKLOG = 256
CLOSING_SECONDS, CLOSING_STEP_SECONDS = 2.0, 0.02  # many devices never try again
FULL_SIZE_MAILS_ON_DISK = 10


@asynccontextmanager
async def serve_smtp(
    settings: SmtpSettings, inbox: Inbox, route: Route, sockets: Sockets, lmtp: bool = False
) -> AsyncIterator[None]:
    """Serves while the block runs. `route` gives the names of the recipients behind an address."""
    server = await asyncio.to_thread(Server, settings, inbox, route, lmtp)  # a secret's command may be slow
    loop, accepting = asyncio.get_running_loop(), []
    try:
        for key, listeners in (("listen", settings.listen), ("listen_tls", settings.listen_tls)):
            connect = partial(Connection, server, implicit_tls=key == "listen_tls")
            for listener in listeners:
                for sock in sockets.of(listener, settings, f"{server.section}.{key}"):
                    accepting.append(await loop.create_server(connect, sock=sock.dup(), backlog=BACKLOG))
        yield
    finally:
        # asyncio never answers a client that it has just accepted if its server is closed, so accepting stops first.
        for each in accepting:
            loop.remove_reader(each.sockets[0])
        await server.close()
        for each in accepting:
            each.close()


class Server:
    """The state that all connections of an [smtp] or [lmtp] section share."""

    def __init__(self, settings: SmtpSettings, inbox: Inbox, route: Route, lmtp: bool) -> None:
        self.settings = settings
        self.route = route
        self.lmtp = lmtp
        self.section = "lmtp" if lmtp else "smtp"
        self.hostname = socket.gethostname()  # aiosmtpd would ask DNS for each connection
        self.access = Access(settings, self.section)
        self.refusals = RefusalLog(self.section)
        self.connections: set[Connection] = set()
        self.commits: set[asyncio.Task[None]] = set()  # each stores a mail, and may outlast its connection
        self._inbox = inbox
        self._one_large_mail = asyncio.Lock()
        self._store_failure = ""
        self._closed = False

    def admit(self, client: Connection) -> bool:
        """At the cap, the client that has gone longest without a mail is dropped, or idle ones could block all."""
        if self._closed:
            return False
        if len(self.connections) >= self.settings.max_connections:
            if not (waiting := [other for other in self.connections if not other.commit]):
                return False
            min(waiting, key=lambda other: (other.may_send, other.last_mail_at)).disconnect(Refusal.TOO_BUSY)
        self.connections.add(client)
        return True

    def limit_disk(self) -> None:
        """Drops the slowest sender of a large mail if unfinished mail takes too much room."""
        held = {client: client.mail.on_disk for client in self.connections if client.mail and not client.commit}
        if sum(held.values()) > FULL_SIZE_MAILS_ON_DISK * self.settings.max_size:
            min(filter(held.get, held), key=lambda client: client.last_mail_at).disconnect(Refusal.DISK_LIMIT)

    async def store(self, mail: IncomingMail, recipients: Sequence[str]) -> str:
        """Stores the mail and returns the reply to DATA, which is 250 only once the mail is committed."""
        if mail.too_large:
            return Refusal.TOO_LARGE
        try:
            if mail.on_disk:
                async with self._one_large_mail:  # so that small mail is stored in between
                    await self._inbox.accept(await asyncio.to_thread(mail.finished), recipients, self.section)
            else:
                await self._inbox.accept(mail.finished().read(), recipients, self.section)
        except Exception as error:
            if self._store_failure != repr(error):
                log.error("%s: can't store mail (%s), so senders must try again. Check the disk.", self.section, error)
            self._store_failure = repr(error)
            return Refusal.TRY_LATER
        self._store_failure = ""
        # A client that waits for its answer can't be dropped, so half of the connections stay free for new ones.
        if len(self.commits) <= self.settings.max_connections // 2:
            await self._inbox.hold_sender()
        return "250 2.0.0 Stored"

    async def close(self) -> None:
        """Gives clients a moment to hand over their mail, lets running commits answer, and disconnects the rest."""
        for _ in range(int(CLOSING_SECONDS / CLOSING_STEP_SECONDS)):
            await asyncio.sleep(CLOSING_STEP_SECONDS)
            if not self.connections:
                break
        self._closed = True
        while True:
            for client in [client for client in self.connections if not client.commit]:
                client.disconnect(Refusal.SHUTTING_DOWN)
            if not self.commits:
                return
            await asyncio.wait(self.commits, return_when=asyncio.FIRST_COMPLETED)
