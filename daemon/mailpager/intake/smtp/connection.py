"""One client's SMTP or LMTP conversation."""

import asyncio
import contextlib
import sys
import time
from typing import Any, AnyStr

from aiosmtpd.smtp import SMTP, AuthResult, Envelope, LoginPassword, Session, TLSSetupException

from mailpager.intake.smtp.access import Login, Peer, peer_of
from mailpager.intake.smtp.content import Content, Decoder
from mailpager.intake.smtp.dialect import NO_HANDLER, NULL_SENDER, LenientSmtp
from mailpager.intake.smtp.reception import TRY_LATER, Reception

MAX_IDLE_REPLIES = 200  # between two mails, besides those to recipients


class Connection(LenientSmtp):
    session: Session
    envelope: Envelope

    def __init__(self, reception: Reception, implicit_tls: bool) -> None:
        super().__init__(
            NO_HANDLER,
            hostname=reception.hostname,
            ident=f"{'LMTP' if reception.lmtp else 'ESMTP'} mailpager",
            data_size_limit=reception.settings.max_size,
            timeout=reception.settings.idle_timeout,
            enable_SMTPUTF8=True,
            tls_context=reception.access.tls,
            auth_require_tls=False,  # smtp_AUTH decides, by the client's network
            authenticator=self._check_password,
            loop=asyncio.get_running_loop(),
        )
        self.peer: Peer = None
        self.content: Content | None = None
        self.useful_at = time.monotonic()  # when it connected, or last handed over a mail
        self.commit: asyncio.Task[None] | None = None
        self._reception = reception
        self._awaits_handshake = implicit_tls
        self._sends_cr = False
        self._idle_replies = 0
        self._recipients: dict[str, None] = {}
        self._heard_at = self.loop.time()
        # Given a handler with these, aiosmtpd would inspect their signatures anew for each connection.
        self._handle_hooks, self._ehlo_hook_ver = {"EHLO": Connection._offer, "RCPT": Connection._add_recipient}, "new"
        if reception.lmtp:  # RFC 2033, 4.1
            self._smtp_methods["LHLO"] = self._smtp_methods.pop("EHLO")
            del self._smtp_methods["HELO"]

    @property
    def may_send(self) -> bool:
        return bool(self.session.authenticated) or not self._reception.access.needs_login(self.peer)

    @property
    def encrypted(self) -> bool:
        return self.session.ssl is not None

    @property
    def offers_login(self) -> bool:
        return self._reception.access.offers_login(self.peer, self.encrypted)

    def data_received(self, data: bytes) -> None:
        self._sends_cr = self._sends_cr or b"\r" in data
        super().data_received(data)

    def hang_up(self, farewell: str | None = None) -> None:
        """Closes at once, even on a client that doesn't read."""
        self._reception.connections.discard(self)
        if self.transport and not self.transport.is_closing():
            if farewell and not self._awaits_handshake:
                self._writer.write(f"{farewell}\r\n".encode())
            self._writer.transport.abort()
        if isinstance(self._original_transport, asyncio.Transport):
            self._original_transport.abort()  # TLS would wait for the client's farewell, outside the cap
        for pending in (self._handler_coroutine, self._timeout_handle):
            if pending:
                pending.cancel()

    def _reset_timeout(self, duration: float | None = None) -> None:
        """aiosmtpd would set a new timer for each command."""
        self._heard_at = self.loop.time()
        if self._timeout_handle is None:
            super()._reset_timeout()

    def _timeout_cb(self) -> None:
        silent_for = 0 if self.commit else self.loop.time() - self._heard_at
        if silent_for < self._timeout_duration:
            super()._reset_timeout(self._timeout_duration - silent_for)
        else:
            self.hang_up("421 4.4.2 Idle for too long")

    async def _handle_client(self) -> None:
        self.peer = peer_of(self.session.peer)
        try:
            # A client that is already gone has no address, and must not pass for one of a Unix socket.
            if self.session.peer is None or not self._reception.admit(self):
                self.hang_up("421 4.3.2 Too busy, try again later")
            elif not self.may_send and not self._reception.settings.logins:
                self._reception.warn(f"refused {self.peer}. If it may send, add it to allowed_networks.")
                self.hang_up("554 5.7.1 This address may not send mail here")
            else:
                with contextlib.suppress(OSError, TLSSetupException):
                    if self._awaits_handshake:
                        # In asyncio's own TLS listener, clients that stall in the handshake would escape the cap.
                        await self.smtp_STARTTLS("")
                    await super()._handle_client()
        finally:
            self.hang_up()

    async def push(self, status: AnyStr) -> None:
        self._idle_replies += 1
        if self._idle_replies > MAX_IDLE_REPLIES + self._reception.settings.max_recipients:
            self.hang_up("421 4.7.0 Too many commands without a mail")
            raise ConnectionResetError
        if not self._awaits_handshake:
            await super().push(status)

    async def handle_exception(self, error: Exception) -> str:
        """aiosmtpd would answer with a permanent 500 that shows the error's text."""
        if not isinstance(error, ConnectionError | TLSSetupException):
            self._reception.warn(f"a command from {self.peer} failed ({type(error).__name__}).")
        return TRY_LATER

    async def smtp_STARTTLS(self, arg: str) -> None:
        if self.encrypted:
            await self.push("503 5.5.1 TLS is already on")
            return
        try:
            await super().smtp_STARTTLS(arg)
        except TLSSetupException:
            self._reception.warn(f"TLS with {self.peer} failed. It must speak TLS 1.2 and trust the certificate.")
            raise
        self._awaits_handshake = False

    async def smtp_AUTH(self, arg: str) -> None:
        if self.offers_login:
            await super().smtp_AUTH(arg)
        elif self._reception.settings.logins:
            self._reception.warn(f"{self.peer} tried to log in without TLS. Turn it on, or see plain_login_networks.")
            await self.push("538 5.7.11 Passwords go only over TLS")
        else:
            await self.push("503 5.5.1 No login is needed")

    def _check_password(
        self, server: SMTP, session: Session, envelope: Envelope, mechanism: str, given: LoginPassword
    ) -> AuthResult:
        # Never make this `async`: aiosmtpd would take the coroutine for a success.
        login = self._reception.access.log_in(self.peer, given.login, given.password)
        message = "454 4.7.0 Too many failed logins, try again later" if login is Login.LOCKED else None
        return AuthResult(success=login is Login.RIGHT, handled=False, message=message)

    async def check_auth_needed(self, caller_method: str) -> bool:
        if self._reception.settings.require_tls and not self.encrypted:
            await self.push("530 5.7.0 Send STARTTLS first")
        elif not self.may_send:
            await self.push("530 5.7.0 Log in first")
        else:
            return False
        return True

    def _set_post_data_state(self) -> None:
        self.envelope = self._create_envelope()
        self._recipients = {}

    async def _offer(self, session: Session, envelope: Envelope, hostname: str, lines: list[str]) -> list[str]:
        offers = [line for line in lines[:-1] if not line.startswith("250-AUTH")]
        if self.offers_login:
            offers += ["250-AUTH PLAIN LOGIN", "250-AUTH=PLAIN LOGIN"]  # the second for clients older than RFC 2554
        return ["\r\n".join([*offers, "250-ENHANCEDSTATUSCODES", "250 PIPELINING"])]  # LMTP needs both (RFC 2033, 5)

    async def _add_recipient(self, session: Session, envelope: Envelope, address: str, options: list[str]) -> str:
        if len(self.envelope.rcpt_tos) >= self._reception.settings.max_recipients:
            return "452 4.5.3 Too many recipients"
        if not (names := self._reception.route(address)):
            self._reception.warn(f"{self.peer or 'a client'} sent to an address that no recipient has in `addresses`.")
            return "550 5.1.1 No such recipient"
        self.envelope.rcpt_tos.append(address)
        self._recipients.update(dict.fromkeys(names))
        return "250 2.1.5 OK"

    async def smtp_DATA(self, arg: Any) -> None:
        if not self.envelope.rcpt_tos:
            await self.push("503 5.5.1 Name a recipient first")
            return
        sender = (self.envelope.mail_from or "").removeprefix(NULL_SENDER)
        content = self.content = Content(sender, self.envelope.rcpt_tos, self._reception.settings.max_size)
        try:
            await self._receive(content)
        except BaseException:
            content.close()
            raise
        # A disconnect cancels this task. The commit goes on, since the client may have left for good.
        self.commit = self._reception.keep_running(self._store_and_answer(content))
        await asyncio.shield(self.commit)

    async def _receive(self, content: Content) -> None:
        decoder = Decoder(bare_lf=not self._sends_cr)
        await self.push("354 End with <CR><LF>.<CR><LF>")
        while decoder.rest is None:
            if self._reader.at_eof():
                raise ConnectionResetError
            content.add(decoder.decode(await self._reader.read(sys.maxsize)))
            self._reset_timeout()
            if content.on_disk:
                self._reception.limit_disk()
        self._reader.feed_data(decoder.rest)  # pipelined commands; the reader was emptied, so their order holds

    async def _store_and_answer(self, content: Content) -> None:
        with contextlib.closing(content):
            answer = await self._reception.store(content, list(self._recipients))
        # LMTP answers once for each recipient (RFC 2033, 4.2).
        times = len(self.envelope.rcpt_tos) if self._reception.lmtp else 1
        if self.transport and not self.transport.is_closing():
            self._writer.write(f"{answer}\r\n".encode() * times)
        self._set_post_data_state()
        self._reset_timeout()
        self.content = self.commit = None
        self.useful_at, self._idle_replies = time.monotonic(), 0
