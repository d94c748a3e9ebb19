"""The daemon starts and stops the listeners and workers, and restarts those whose config a reload has changed."""

import asyncio
import gc
import logging
import os
import signal
import sys
from contextlib import AsyncExitStack, closing
from datetime import UTC, datetime
from pathlib import Path

from apscheduler.schedulers.asyncio import AsyncIOScheduler

from mailpager.compose import spacy_models
from mailpager.compose.composer import warm_up
from mailpager.config.file import check_secrets, load_config
from mailpager.config.root import Config
from mailpager.delivery import outbox
from mailpager.encoder.runtime import encoder_fault
from mailpager.errors import ConfigMistake, UserError
from mailpager.intake.imap.watcher import watch_account
from mailpager.intake.smtp.server import serve_smtp
from mailpager.intake.smtp.sockets import Sockets
from mailpager.pipeline import Pipeline
from mailpager.policy import expectations
from mailpager.service import scheduled_jobs
from mailpager.service.inbox import StoredInbox
from mailpager.service.judging import judge_mail
from mailpager.service.monitoring import systemd
from mailpager.service.monitoring.health import HealthWatch, feed_watchdog
from mailpager.service.runtime import Runtime, woken
from mailpager.service.sending import Sender, send_mail_replies
from mailpager.service.transports import TransportOwner, build_routes
from mailpager.store import lessons, notes, state_folder
from mailpager.store.database import store_path
from mailpager.store.worker import Store
from mailpager.text.durations import HOUR

log = logging.getLogger(__name__)


def prepare(config_path: Path, dry_run: bool) -> Pipeline:
    """Loads the config and the topics, and checks all that can be checked before anything is started."""
    config = load_config(config_path)
    config.require_recipients()
    check_secrets(config)
    pipeline = Pipeline(config)
    build_routes(config, dry_run)
    spacy_models.require(config.parsed_languages)
    return pipeline


def run_daemon(config_path: Path, dry_run: bool) -> None:
    pipeline = prepare(config_path, dry_run)
    state_dir = pipeline.config.state_dir
    # The listeners get their turn sooner while mail is judged.
    sys.setswitchinterval(0.001)
    try:
        with state_folder.locked(state_dir, dry_run), closing(Store(store_path(state_dir, dry_run))) as store:
            asyncio.run(Daemon(config_path.absolute(), dry_run, Runtime(store, pipeline)).run())
    except ConfigMistake:
        raise
    except UserError as error:
        # The config is sound, so this may pass: at boot the address to listen on may not be up yet.
        # After a mistake's exit status, systemd would never try again.
        log.error("Can't start: %s", error)
        raise SystemExit(os.EX_TEMPFAIL) from None


def _listener_settings(config: Config) -> object:
    """What the listeners were built from."""
    listeners = [settings for settings in (config.smtp, config.lmtp) if settings]
    secrets = [secret.file for settings in listeners for secret in settings.logins.values()]
    files = [file for settings in listeners for file in (settings.certificate, settings.key)] + secrets
    changed = [file.stat().st_mtime if file.exists() else None for file in files if file]
    return config.smtp, config.lmtp, changed, config.monitoring.listen


def _worker_settings(config: Config) -> object:
    """What the transports, the IMAP watchers and the scheduler were built from. All else is looked up when needed."""
    mailboxes = [(account, config.readers_of(account)) for account in config.imap]
    return mailboxes, config.modems, config.gateways, config.retrain_every, config.keep_mail


class Daemon:
    def __init__(self, config_path: Path, dry_run: bool, runtime: Runtime) -> None:
        self._config_path, self._dry_run, self._runtime = config_path, dry_run, runtime
        self._signalled = asyncio.Event()
        self._stopping = self._config_changed = self._topics_changed = False
        self._listeners, self._sockets = AsyncExitStack(), Sockets()
        self._listening_with: object = None

    async def run(self) -> None:
        loop, runtime = asyncio.get_running_loop(), self._runtime
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            loop.add_signal_handler(number, self._on_signal, number)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGHUP])  # blocked since the program's start
        with state_folder.notifications(runtime.config.state_dir) as pipe, closing(self._sockets):
            loop.add_reader(pipe, self._on_notification, pipe)
            async with self._listeners:
                await self._listen(runtime.config)
                await runtime.apply(expectations.resume)
                if not self._dry_run:
                    await self._take_over_from_dry_run()
                while not self._stopping:
                    await self._work()
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGHUP])
        log.info("Stopped.")

    async def _take_over_from_dry_run(self) -> None:
        try:
            await self._runtime.store.call(lessons.take_over_from_dry_run, self._runtime.config.state_dir)
        except UserError as error:
            log.error("The marks of the dry run are left behind: %s", error)

    def _on_signal(self, number: signal.Signals) -> None:
        self._config_changed |= number == signal.SIGHUP
        self._stopping |= number != signal.SIGHUP
        self._signalled.set()

    def _on_notification(self, pipe: int) -> None:
        if state_folder.TOPICS_CHANGED in os.read(pipe, 4096):
            self._topics_changed = True
            self._signalled.set()
        self._runtime.queue_changed.set()

    async def _listen(self, config: Config) -> None:
        """Starts the listeners anew. Their sockets stay open meanwhile, so a client that connects only waits."""
        runtime = self._runtime
        await self._listeners.aclose()
        self._listening_with = None
        self._sockets.close(config.smtp, config.lmtp)
        for settings, lmtp in ((config.smtp, False), (config.lmtp, True)):
            if settings:
                server = serve_smtp(
                    settings, StoredInbox(runtime), lambda address: runtime.config.route(address), self._sockets, lmtp
                )
                await self._listeners.enter_async_context(server)
        if config.monitoring.listen:
            from mailpager.service.monitoring.metrics import serve_metrics

            self._listeners.enter_context(serve_metrics(config.monitoring.listen, runtime.store))
        self._listening_with = _listener_settings(config)

    async def _work(self) -> None:
        """Runs the workers until the daemon stops, or a new config needs new ones."""
        runtime, config = self._runtime, self._runtime.config
        runtime.routes = build_routes(config, self._dry_run)
        await runtime.apply(outbox.recover)
        await runtime.apply(outbox.follow_renames)
        await runtime.take_up_taught()
        for note in (notes.TRANSPORT_HEALTH, notes.MAILBOX_HEALTH):
            await runtime.store.insist(note.clear)
        scheduler, sender = self._start_scheduler(), Sender(runtime)
        jobs = [route.transport.run(TransportOwner(runtime)) for route in runtime.routes]
        jobs += [
            watch_account(account, config.readers_of(account), StoredInbox(runtime, account.name), scheduler)
            for account in config.imap
        ]
        jobs += [self._warm_up_and_judge(), HealthWatch(runtime).run(), feed_watchdog(runtime)]
        jobs += [send_mail_replies(runtime), runtime.store.watch()]
        async with asyncio.TaskGroup() as group:
            workers = [group.create_task(job) for job in jobs]
            sending = group.create_task(sender.run())
            while not self._stopping and _worker_settings(runtime.config) == _worker_settings(config):
                await woken(self._signalled)
                await self._reload()
            sender.stop()
            if self._stopping:
                systemd.notify("STOPPING=1")
                await self._listeners.aclose()
            await sending
            for worker in workers:
                worker.cancel()
        scheduler.shutdown(wait=False)

    async def _warm_up_and_judge(self) -> None:
        runtime = self._runtime
        await runtime.off_loop(lambda: warm_up(runtime.config.parsed_languages))
        await self._load_encoder()
        # Else each full collection walks all loaded objects again, and stalls a mail for a tenth of a second.
        gc.freeze()
        systemd.notify("READY=1")
        log.info("Ready%s.", ", in a dry run: no SMS is sent" if self._dry_run else "")
        await judge_mail(runtime)

    async def _load_encoder(self) -> None:
        runtime = self._runtime
        if fault := await runtime.off_loop(encoder_fault):
            log.error("The encoder: %s", fault)
        await runtime.store.insist(notes.ENCODER_FAULT.put, fault)

    def _start_scheduler(self) -> AsyncIOScheduler:
        runtime = self._runtime
        # By default a job that is a second late is skipped. Intervals in UTC know no clock change.
        scheduler = AsyncIOScheduler(timezone=UTC, job_defaults={"misfire_grace_time": None, "coalesce": True})
        erase_every = min(max(runtime.config.keep_mail, 1), HOUR)
        scheduler.add_job(
            scheduled_jobs.erase_old_text, "interval", [runtime], seconds=erase_every, next_run_time=datetime.now(UTC)
        )
        scheduler.add_job(
            scheduled_jobs.retrain, "interval", [runtime, self._config_path], seconds=runtime.config.retrain_every
        )
        scheduler.add_job(runtime.store.check, "interval", days=1)  # a disk can go bad with no file changing
        scheduler.start()
        return scheduler

    async def _reload(self) -> None:
        """Swaps in the new config or topics, if they were asked for and are sound."""
        runtime, whole_config, topics = self._runtime, self._config_changed, self._topics_changed
        self._config_changed = self._topics_changed = False
        if not (whole_config or topics):
            return
        try:
            pipeline = await asyncio.to_thread(self._load, whole_config)
            if whole_config and _listener_settings(pipeline.config) != self._listening_with:
                await self._listen(pipeline.config)
        except UserError as error:
            if self._listening_with is None:
                await self._listen(runtime.config)
            log.error("The old config stays in force: %s", error)
            return
        await runtime.take_up_taught(pipeline)
        await runtime.apply(outbox.follow_renames)
        await runtime.take_up_taught()  # under the new names
        runtime.queue_changed.set()
        log.info("Reloaded the %s.", "config and topics" if whole_config else "topics")

    def _load(self, whole_config: bool) -> Pipeline:
        if not whole_config:
            return Pipeline(self._runtime.config)
        pipeline = prepare(self._config_path, self._dry_run)
        if pipeline.config.state_dir != self._runtime.config.state_dir:
            raise UserError("state_dir: it can't change while the daemon runs. Restart the daemon.")
        return pipeline
