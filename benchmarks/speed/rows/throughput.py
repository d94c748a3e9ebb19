"""Much mail at once, from eight clients."""

import time
from collections.abc import Iterator, Mapping
from email.message import EmailMessage
from itertools import islice

from benchmarks.speed.bench import Bench
from benchmarks.speed.clients import CLIENTS, clients
from benchmarks.speed.mail import MONITOR
from benchmarks.speed.pager import LONGEST_WAIT_SECONDS, Pager, on_modem
from benchmarks.speed.peers import mailrise
from benchmarks.speed.report import Figure
from benchmarks.speed.rows.cpu import judge
from mailpager.simulator import SimulatedModem
from tests.support.daemon import ME, mail

WARM_UP_MAILS = 5 * CLIENTS
# Each with a word of its SMS. The lists know the words of the first; only the encoder knows the others for alarms.
ALARMS = {
    "An alarm": ("db17", mail(MONITOR, "Host db17 is DOWN", "CRITICAL: db17 is not responding.")),
    "A terse alarm": ("CH7", mail("logger@example.org", "CH7 COLDROOM +9.1C HI")),
    "An alarm in Polish": (
        "K42",
        mail("nadzor@example.org", "Awaria pompy K42", "Pompa K42 przestala dzialac, a poziom wody szybko rosnie."),
    ),
}
EMERGENCY = {"An emergency": ("ZONE 03", mail("panel@example.org", "FIRE ZONE 03"))}


def accepted(bench: Bench) -> Iterator[Figure]:
    """A mail is on disk at its 250. mailrise stores nothing."""
    mails = list(bench.corpus.mails(WARM_UP_MAILS + bench.sizes.accepted_mails))
    warm_up, timed = mails[:WARM_UP_MAILS], mails[WARM_UP_MAILS:]
    theirs = None
    with clients() as senders:
        with Pager(bench.folder()) as pager:
            senders.send(pager.port, ME, warm_up)
            pager.wait_until_judged(len(warm_up))
            started = time.monotonic()
            senders.send(pager.port, ME, timed)
            stored = len(timed) / (time.monotonic() - started)
            pager.wait_until_judged(len(mails))
            judged = len(timed) / (time.monotonic() - started)
            urgent = sum(record["urgent"] for record in pager.records("history", f"--limit={len(timed)}"))
        if mailrise.install():
            with mailrise.serving(bench.folder()) as port:
                senders.send(port, ME, warm_up)
                started = time.monotonic()
                senders.send(port, ME, timed)
                theirs = len(timed) / (time.monotonic() - started)
    yield Figure(
        f"Mails accepted and stored, of {len(timed):,}", stored, "a second", f"mailrise {mailrise.VERSION}", theirs
    )
    yield Figure(f"The same mails until all are judged, {urgent / len(timed):.0%} of them urgent", judged, "a second")


def backlog(bench: Bench) -> Iterator[Figure]:
    return _behind(bench, bench.sizes.backlog_mails, ALARMS, are_urgent=False)


def emergency(bench: Bench) -> Iterator[Figure]:
    return _behind(bench, bench.sizes.backlog_mails // 10, EMERGENCY, are_urgent=True)


def _behind(
    bench: Bench, count: int, last: Mapping[str, tuple[str, EmailMessage]], are_urgent: bool
) -> Iterator[Figure]:
    """The mails ahead are chosen by their words alone, since the encoder would take minutes over them."""
    candidates = bench.corpus.mails(100 * count)
    ahead = list(islice((raw for raw in candidates if judge(raw, words_only=True).verdict.urgent == are_urgent), count))
    with clients() as senders, on_modem(bench.folder()) as (pager, modem):
        started = time.monotonic()
        senders.send(pager.port, ME, ahead)
        stored = len(ahead) / (time.monotonic() - started)
        answered = {}
        for name, (_, message) in last.items():
            pager.send(message)
            answered[name] = time.monotonic()
        if not are_urgent:
            yield Figure(f"Mails accepted and stored, of {len(ahead):,} ordinary ones", stored, "a second")
        for name, (word, _) in last.items():
            measure = f"{name} behind {len(ahead):,} {'urgent' if are_urgent else 'ordinary'} mails, from 250 to PDU"
            yield Figure(measure, _arrival(modem, word) - answered[name], "s")


def _arrival(modem: SimulatedModem, word: str) -> float:
    modem.wait_until(lambda: any(word in sms.text for sms in modem.sent), LONGEST_WAIT_SECONDS)
    return next(sms.arrived for sms in modem.sent if word in sms.text)
