"""The checks of `mailpager doctor`. They change nothing, and go on past a failure."""

import asyncio
import os
import shutil
import sqlite3
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from pathlib import Path

from mailpager.compose import spacy_models
from mailpager.config.file import check_secrets, load_config
from mailpager.config.root import Config
from mailpager.config.teams import RelaySettings
from mailpager.config.writer import WriterSettings
from mailpager.delivery import mail_relay
from mailpager.encoder.runtime import encoder_fault
from mailpager.errors import UserError
from mailpager.intake.imap.read_once import check_account
from mailpager.pipeline import Pipeline
from mailpager.policy.rota import shifts
from mailpager.setup.access_checks import examine_access
from mailpager.setup.finding import Finding, attempt
from mailpager.setup.port_checks import examine_ports
from mailpager.setup.transport_checks import examine_transports
from mailpager.store import state_folder
from mailpager.store.database import BUSY_SECONDS, fault_of, store_path
from mailpager.store.upkeep.rescue import find_damage, past_damage
from mailpager.text.durations import DAY
from mailpager.text.explanations import when
from mailpager.writer.checks import objection
from mailpager.writer.request import Request
from mailpager.writer.writer import Writer

LEAST_FREE_BYTES = 100 * 2**20
_SAMPLE = Request(
    "Dana",
    "Budget review\nI hope that your trip went well.\nThe auditors need our usual room all week, so the budget review "
    "has moved from Wednesday to Friday at 9:30 in room B12.\nPlease bring the new figures.",
    "en",
    room=154,
)


def examine(path: Path) -> Iterator[Finding]:
    try:
        config = load_config(path)
    except UserError as error:
        yield Finding("FAIL", "config", str(error))
        return
    yield Finding("ok", "config", str(path))
    yield attempt("secrets", partial(check_secrets, config), "readable")
    yield from examine_access(path, config)
    yield attempt("recipients", partial(_recipients, config))
    yield attempt("topics", partial(Pipeline, config), "all load")
    yield Finding("FAIL", "encoder", fault) if (fault := encoder_fault()) else Finding("ok", "encoder", "loads")
    yield from _rules_for_devices(config)
    yield _who_hears_of_faults(config)
    yield from _teams(config)
    if config.expect:
        yield Finding("ok", "expect", f"{len(config.expect)} awaited; `mailpager status` shows when each last came")
    if config.relay:
        yield attempt("relay", partial(_relay, config.relay))
    if config.writer:
        yield _writer(config.writer)
    for language in spacy_models.with_parser(config.parsed_languages):
        yield attempt(f"model {language}", partial(spacy_models.locate, language))
    yield (state := attempt("state_dir", partial(_state_folder, config.state_dir)))
    running = os.access(config.state_dir, os.R_OK | os.X_OK) and state_folder.is_locked(config.state_dir)
    if state.grade == "FAIL" and os.path.isdir(config.state_dir) and not os.access(config.state_dir, os.X_OK):  # noqa: PTH112
        yield Finding("note", "ports and modems", "not checked, since a daemon may be using them")
    else:
        if state.grade == "ok":
            yield attempt(
                "store", partial(_store, store_path(config.state_dir, state_folder.was_dry_run(config.state_dir)))
            )
        yield from examine_ports(config, running)
        yield from examine_transports(config, in_use=running and not state_folder.was_dry_run(config.state_dir))
    with ThreadPoolExecutor(max_workers=8) as threads:
        yield from threads.map(
            lambda account: attempt(f"imap {account.name}", partial(check_account, account), "logs in"), config.imap
        )


def _recipients(config: Config) -> str:
    if not (config.recipients or config.numbers):
        raise UserError("there are none, so no mail would be taken. Add a [[recipients]] table.")
    return str(len(config.recipients))


def _rules_for_devices(config: Config) -> Iterator[Finding]:
    """With `auth_hosts`, a rule that names a sender counts only for mail that the mail host has checked."""
    for recipient in config.addressees if config.auth_hosts else ():
        rules = (settings.rule for settings in recipient.rules)
        for rule in (rule for rule in rules if rule.page != "never" and rule.names_a_sender):
            if rule.sender and not any("@" in sender or "*" in sender for sender in rule.sender):
                cause = "never counts, since auth_hosts confirms addresses and not names"
            elif config.smtp:
                cause = "doesn't count for a device that sends straight to [smtp], since auth_hosts can't confirm it"
            else:
                continue
            remedy = "Give the device an address of its own, and name that in the rule with `address`."
            yield Finding("WARN", f"rules of {recipient.name}", f"the rule {rule.name!r} {cause}. {remedy}")


def _who_hears_of_faults(config: Config) -> Finding:
    """A dead modem can't tell of itself by SMS."""
    settings, trouble = config.monitoring, ""
    if settings.mail_to:
        try:
            with mail_relay.logged_in(settings.relay):
                return Finding("ok", "monitoring", f"faults are mailed to {settings.mail_to}")
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", None) or error
            trouble = f"monitoring.mail_via doesn't answer ({cause}). Name a mail server there."
    ways = {
        "faults are told by SMS through another transport": len(config.modems) + len(config.gateways) > 1,
        "a heartbeat that fails to come tells of a fault": any(each.heartbeat for each in config.recipients),
        "/health tells of a fault, if something watches it": settings.listen,
    }
    if way := next((text for text, is_set in ways.items() if is_set), None):
        return Finding("WARN" if trouble else "ok", "monitoring", trouble or way)
    remedy = trouble or "Set monitoring.mail_to or a recipient's heartbeat, or add a second modem or a gateway."
    return Finding("WARN", "monitoring", f"if the modem dies, nobody hears of it. {remedy}")


def _teams(config: Config) -> Iterator[Finding]:
    now, mailboxes = time.time(), {name for account in config.imap for name in config.readers_of(account)}
    for team in config.teams:
        subject = f"team {team.name}"
        try:
            coming = shifts(team, config.zone_of(team), now, now + 28 * DAY, None)
        except UserError as error:
            yield Finding("FAIL", subject, f"{error} Until then, everyone is paged.")
            continue
        if not (team.addresses or team.name in mailboxes or any(team.name in config.told_by(e) for e in config.expect)):
            yield Finding("WARN", subject, "no mail reaches it. Give it addresses, or name it in an [[imap]] table.")
        elif team.rota and (gap := next((shift for shift in coming if not shift.on_call), None)):
            start = when(gap.start, config.zone_of(team))
            yield Finding(
                "WARN", subject, f"nobody is on call from {start}, so everyone is paged. See `mailpager oncall`."
            )
        else:
            yield Finding("ok", subject, f"pages {', '.join(coming[0].on_call or team.members)}")
    escalates = any(rule.escalate_to or rule.repeat_every for each in config.recipients for rule in each.rules)
    if (config.teams or escalates or config.relay) and config.gateways and not config.modems:
        yield Finding("WARN", "replies", "a gateway takes no replies, so nobody can send OK. Add a modem.")


def _relay(settings: RelaySettings) -> str:
    try:
        with mail_relay.logged_in(settings):
            return f"{settings.host} takes mail, so REPLY is on"
    except (OSError, ValueError) as error:
        raise UserError(f"{mail_relay.fault_of(error)}. Check host, port, security, user and password.") from None


def _writer(settings: WriterSettings) -> Finding:
    """It is asked about a made-up mail."""
    try:
        answer = asyncio.run(Writer().ask(settings, _SAMPLE))
    except UserError as error:
        return Finding("FAIL", "writer", f"{error} Until then, mailpager writes every SMS.")
    if refusal := objection(_SAMPLE, answer):
        return Finding("WARN", "writer", f"its SMS for a sample mail was refused: {refusal}. Try a larger model.")
    return Finding("ok", "writer", f"{settings.model} wrote for a sample mail: {answer}")


def _store(path: Path) -> str:
    if not path.exists():
        return "it will be made at the first start"
    if damage := find_damage(path):
        raise UserError(f"{path} is damaged ({damage}). Restart the daemon, which rescues what it can. Check the disk.")
    if fault := past_damage(path):
        raise UserError(fault)
    try:
        with closing(sqlite3.connect(path, timeout=BUSY_SECONDS)) as db:
            db.execute("BEGIN IMMEDIATE")
    except sqlite3.Error as error:
        raise UserError(fault_of(error, path)) from None
    return "sound"


def _state_folder(folder: Path) -> str:
    nearest = next(filter(os.path.exists, (folder, *folder.parents)))
    if not nearest.is_dir():
        raise UserError(f"{nearest} is a file. Name a folder.")
    if not os.access(nearest, os.W_OK | os.X_OK):
        raise UserError(f"this user can't write to {nearest}. Run doctor with sudo, or name another folder.")
    if (free := shutil.disk_usage(nearest).free) < LEAST_FREE_BYTES:
        raise UserError(f"{nearest} has {free >> 20} MB free, and on a full disk no mail is taken. Make room.")
    owner = nearest.stat().st_uid
    # Root may have copied files here that the service can't open, such as a backup.
    if nearest == folder and owner and any(path.lstat().st_uid != owner for path in folder.rglob("*")):
        raise UserError(f"some files belong to another user. Run: chown -R --reference={folder} {folder}")
    return f"{folder}, {free >> 20} MB free" if nearest == folder else f"{folder} will be made at the first start"
