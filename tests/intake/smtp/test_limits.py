import asyncio
import errno
import tempfile
import tracemalloc

from mailpager.intake.smtp.connection import MAX_IDLE_REPLIES
from mailpager.intake.smtp.server import FULL_SIZE_MAILS_ON_DISK
from tests.support.certificates import Certificates
from tests.support.modem import until
from tests.support.ports import free_port
from tests.support.smtp_client import MAIL, serving

KILOBYTE = b"x" * 1022 + b"\r\n"


async def test_a_mail_of_35_mb_is_taken_and_a_larger_one_gets_552():
    async with serving() as server:
        client = await server.connect()
        assert (await client.say(b"MAIL FROM:<> SIZE=36700161")).startswith("552")
        assert (await client.send(KILOBYTE * 35 * 1024 + b"\r\n")).startswith("552")
        assert (await client.send(KILOBYTE * 35 * 1024)).startswith("250")
    assert [raw.count(KILOBYTE) for raw in server.inbox.mails] == [35 * 1024]


async def test_a_large_mail_that_finds_no_room_on_disk_gets_451(monkeypatch):
    def full(**options):
        raise OSError(errno.ENOSPC, "No space left on device")

    async with serving() as server:
        monkeypatch.setattr(tempfile, "TemporaryFile", full)
        client = await server.connect()
        assert (await client.send(KILOBYTE * 1000)).startswith("451")
        assert (await client.send()).startswith("250")


async def test_recipients_over_the_cap_are_told_to_come_again():
    async with serving(max_recipients=1) as server:
        client = await server.connect()
        answers = [await client.say(line) for line in (b"MAIL FROM:<>", *[b"RCPT TO:<me@example.org>"] * 2)]
    assert [answer[:3] for answer in answers] == ["250", "250", "452"]


async def test_an_idle_client_is_sent_away_but_not_one_that_waits_for_its_commit():
    async with serving(idle_timeout="1s") as server:
        server.inbox.may_commit.clear()
        answer = asyncio.create_task((await server.connect()).send())
        await until(lambda: server.inbox.begun)
        assert (await (await server.connect()).reply()).startswith("421")
        server.inbox.may_commit.set()
        assert (await answer).startswith("250")


async def test_only_silence_counts_as_idle():
    async with serving(idle_timeout="1s") as server:
        client = await server.connect()
        for _ in range(6):
            await asyncio.sleep(0.25)
            assert (await client.send()).startswith("250")
        assert (await client.reply()).startswith("421")


async def test_endless_commands_without_a_mail_end_the_connection():
    async with serving(max_recipients=1) as server:
        client = await server.connect()
        for _ in range(MAX_IDLE_REPLIES):
            assert (await client.send()).startswith("250")
        client.writer.write(b"NOOP\r\n" * 2 * MAX_IDLE_REPLIES)
        assert (await client.reader.read()).splitlines()[-1].startswith(b"421")


async def test_200_idle_clients_at_the_cap_give_way_to_a_good_one_from_their_address():
    async with serving(max_connections=50) as server:
        idlers = [await server.connect(None) for _ in range(200)]
        assert (await (await server.connect()).send()).startswith("250")
        assert {(await idler.reply())[:3] for idler in idlers[:151]} == {"421"}


async def test_clients_that_stall_in_the_tls_handshake_count_against_the_cap(tmp_path):
    certificates, port = Certificates(tmp_path), free_port()
    tls = {"certificate": certificates.certificate, "key": certificates.key, "listen_tls": f"127.0.0.1:{port}"}
    async with serving(max_connections=5, **tls) as server:
        stalled = [await server.dial(port) for _ in range(10)]
        good = await server.connect(port=port, ssl=certificates.client_context())
        assert (await good.send()).startswith("250")
        assert [await client.reply() for client in stalled[:6]] == [""] * 6


async def test_200_slow_senders_hold_little_memory_and_block_nobody():
    async with serving() as server:
        tracemalloc.start()
        try:
            for _ in range(200):
                slow = await server.connect(None)
                await slow.begin_mail()
                slow.writer.write(KILOBYTE * 500)
            assert (await (await server.connect()).send()).startswith("250")
            held, _ = tracemalloc.get_traced_memory()
        finally:
            tracemalloc.stop()
    assert held < 20e6  # of the 100 MB that they sent


async def test_the_slowest_large_mail_gives_way_when_they_fill_their_room_on_disk():
    async with serving(max_size="100 KB") as server:
        senders = [await server.connect() for _ in range(FULL_SIZE_MAILS_ON_DISK + 1)]
        for sender in senders:
            await sender.begin_mail()
            sender.writer.write(KILOBYTE * 99)
        assert (await senders[0].reply()).startswith("421")
        assert (await senders[-1].say(MAIL + b".")).startswith("250")


async def test_a_held_senders_mail_is_stored_and_half_of_the_connections_are_never_held():
    async with serving(max_connections=2) as server:
        server.inbox.may_answer.clear()
        held = asyncio.create_task((await server.connect()).send())
        await until(lambda: server.inbox.mails)
        assert (await (await server.connect()).send()).startswith("250")
        assert not held.done()
        server.inbox.may_answer.set()
        assert (await held).startswith("250")
