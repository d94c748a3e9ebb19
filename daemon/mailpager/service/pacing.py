"""Pacing shares the interpreter between intake and judging: a burst is taken first, and a flood waits for ranking."""

import asyncio
import time
from collections import deque
from collections.abc import Awaitable, Callable

BURST_MAILS, BURST_SECONDS = 10, 0.25
# What arrives in a second takes about four to rank, on a quick host as on a slow one. An alarm in it waits that long.
PAUSE_SECONDS = 1.0
CALM_SECONDS = 5.0  # bursts with less than this between them share one pause, so that judging can't starve
# Once mail waits this long to be ranked, senders are held back, as by Postfix's in_flow_delay.
LAG_SECONDS, LONGEST_HOLD_SECONDS = 1.5, 1.0
_STEP_SECONDS = 0.05


class Pacing:
    def __init__(
        self, steady: Callable[[], float] = time.monotonic, sleep: Callable[[float], Awaitable[None]] = asyncio.sleep
    ) -> None:
        self._steady, self._sleep = steady, sleep
        self._arrivals: deque[float] = deque(maxlen=BURST_MAILS)
        self._last_burst, self._pause_left = steady(), PAUSE_SECONDS
        self._lag = 0.0

    def note_mail(self) -> None:
        self._arrivals.append(now := self._steady())
        if self._is_in_burst():
            if now - self._last_burst > CALM_SECONDS:
                self._pause_left = PAUSE_SECONDS
            self._last_burst = now

    async def before_turn(self, lag: float) -> None:
        """Pauses judging for a burst, unless ranking is `lag` seconds behind already."""
        self._lag = lag
        if not lag:
            self._pause_left -= await self._wait_while(self._is_in_burst, self._pause_left)

    async def hold_sender(self) -> None:
        """Else a flood could be taken faster than it is ranked, and an alarm behind it would wait ever longer."""
        await self._wait_while(lambda: self._lag > LAG_SECONDS, LONGEST_HOLD_SECONDS)

    def _is_in_burst(self) -> bool:
        return len(self._arrivals) == BURST_MAILS and self._steady() - self._arrivals[0] < BURST_SECONDS

    async def _wait_while(self, condition: Callable[[], bool], most_seconds: float) -> float:
        """Returns how long it has waited."""
        started, waited = self._steady(), 0.0
        while waited < most_seconds and condition():
            await self._sleep(_STEP_SECONDS)
            waited = self._steady() - started
        return waited
