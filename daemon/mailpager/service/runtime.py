"""What the daemon's workers share."""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Concatenate, ParamSpec, TypeVar
from uuid import uuid4

from mailpager.config.root import Config
from mailpager.delivery.routes import Route
from mailpager.pipeline import Pipeline
from mailpager.policy.context import Context
from mailpager.service.pacing import Pacing
from mailpager.store import lessons
from mailpager.store.database import Db
from mailpager.store.upkeep import clock
from mailpager.store.worker import Store
from mailpager.writer.writer import Writer

P = ParamSpec("P")
T = TypeVar("T")


async def woken(event: asyncio.Event, seconds: float | None = None) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()
    event.clear()


@dataclass(eq=False)
class Runtime:
    store: Store
    pipeline: Pipeline
    routes: list[Route] = field(default_factory=list)
    now: Callable[[], float] = time.time
    steady: Callable[[], float] = time.monotonic
    mail_came: asyncio.Event = field(default_factory=asyncio.Event)
    queue_changed: asyncio.Event = field(default_factory=asyncio.Event)
    reply_came: asyncio.Event = field(default_factory=asyncio.Event)
    pacing: Pacing = field(default_factory=Pacing)
    busy_since: float | None = None  # steady time at which the pipeline's thread took up what it is doing
    writer: Writer = field(default_factory=Writer)
    # The mails whose SMS wait for the writer, each with its task once that has begun.
    being_written: dict[int, asyncio.Task[None] | None] = field(default_factory=dict)
    _run: str = field(default_factory=lambda: uuid4().hex)
    # One thread, since spaCy's memory zones aren't safe in several.
    _thread: ThreadPoolExecutor = field(default_factory=lambda: ThreadPoolExecutor(1, "pipeline"))

    @property
    def config(self) -> Config:
        return self.pipeline.config

    def context(self, db: Db) -> Context:
        now = self.now()
        clock.follow_clock(db, {"time": now, "steady": self.steady(), "run": self._run})
        return Context(db, self.config, now, {route.name: route.max_per_month for route in self.routes})

    async def apply(self, work: Callable[Concatenate[Context, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Runs a function of policy or of the outbox in a transaction. It waits out a full disk."""
        return await self.store.insist(lambda db: work(self.context(db), *args, **kwargs))

    async def take_up_taught(self, pipeline: Pipeline | None = None) -> None:
        """From now on, judges by the marks and lessons that are stored now, and by the pipeline if one is given."""
        taught = await self.store.insist(lessons.taught)
        self.pipeline = (pipeline or self.pipeline).with_taught(taught)

    async def off_loop(self, work: Callable[[], T]) -> T:
        def watched() -> T:
            self.busy_since = self.steady()
            try:
                return work()
            finally:
                self.busy_since = None

        return await asyncio.wrap_future(self._thread.submit(watched))
