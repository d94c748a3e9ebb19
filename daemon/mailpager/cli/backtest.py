"""`mailpager backtest`, which replays past mail and lists the SMS that it would have made."""

import json
from collections import Counter, defaultdict
from datetime import date, datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from mailpager.cli.options import DEFAULT_CONFIG, AsJson, ConfigFile, ForRecipient
from mailpager.cli.progress import shown_progress
from mailpager.learning.progress import Progress
from mailpager.text.explanations import score_of
from mailpager.text.printable import printable

if TYPE_CHECKING:
    from mailpager.backtest.replay import Backtest, NearMiss, Page

commands = typer.Typer()

MOST_WEEKS = 2000
NEAR_MISSES_SHOWN = 10
CAPS = {"hour": "over the hourly cap", "day": "over the daily cap", "emergencies": "over the cap for emergencies"}
HOLDS = CAPS | {"quiet": "quiet hours"}


@commands.command()
def backtest(
    paths: Annotated[
        list[str] | None,
        typer.Argument(metavar="[PATH...]", help="mbox files, Maildirs or folders; the IMAP accounts by default."),
    ] = None,
    config: ConfigFile = DEFAULT_CONFIG,
    recipient: ForRecipient = None,
    weeks: Annotated[int, typer.Option(min=0, max=MOST_WEEKS, metavar="N", help="How far back; 0 is all mail.")] = 4,
    as_json: AsJson = False,
) -> None:
    """Replay past mail and show the SMS that it would have made. Nothing is sent or stored."""
    with shown_progress("Replaying mail") as progress:
        record = _as_record(_replayed(paths, config, recipient, weeks, progress))
    if as_json:
        print(json.dumps(record))
    else:
        _show_sms(record)
        _show_near_misses(record["near_misses"])
        _show_days(record["days"])
        _show_totals(record)


def _replayed(paths: list[str] | None, config: Path, name: str | None, weeks: int, progress: Progress) -> "Backtest":
    from mailpager.backtest.past_mail import EARLIEST, mail_at_paths, mail_in_accounts
    from mailpager.backtest.replay import replay
    from mailpager.compose import spacy_models
    from mailpager.config.file import load_config
    from mailpager.pipeline import Pipeline
    from mailpager.store.lessons import taught_in
    from mailpager.store.marks import quieting_in

    settings = load_config(config)
    settings.require_recipients()
    spacy_models.require(settings.parsed_languages)
    pipeline = Pipeline(settings).with_taught(taught_in(settings.state_dir))
    reader = pipeline.reader(name)
    since = datetime.now(settings.zone_of(reader)).date() - timedelta(weeks=weeks) if weeks else EARLIEST
    past = mail_at_paths(paths) if paths else mail_in_accounts(settings, reader, since)
    return replay(pipeline, reader, past, since, progress, quieting_in(settings.state_dir))


def _as_record(result: "Backtest") -> dict[str, Any]:
    holds: defaultdict[date | None, Counter[str | None]] = defaultdict(Counter)
    for page in result.pages:
        holds[page.received and page.received.date()][page.held] += 1
    further = Counter(sms.sent.date() for sms in result.further)
    days: list[dict[str, Any]] = [
        {
            "day": day.isoformat(),
            "mails": result.mails_by_day[day],
            "sms": holds[day][None] + further[day],
            "held": holds[day].total() - holds[day][None],
            "over_cap": any(holds[day][cap] for cap in CAPS),
        }
        for day in result.days
    ]
    near_misses = sorted(result.near_misses, key=lambda miss: miss.threshold - miss.score)
    return {
        "recipient": result.recipient.name,
        "mails": result.mails_by_day.total(),
        "undated": result.mails_by_day[None],
        "too_old": result.too_old,
        "sms": sum(not page.held for page in result.pages) + len(result.further),
        "held": sum(bool(page.held) for page in result.pages),
        "spared": result.spared,
        "sms_per_day": round(sum(day["sms"] for day in days) / max(len(days), 1), 2),
        "days_over_cap": sum(day["over_cap"] for day in days),
        "days": days,
        "pages": list(map(_dated, result.pages)),
        "near_misses": list(map(_dated, near_misses)),
        "further_sms": [sms._asdict() | {"sent": sms.sent.isoformat()} for sms in result.further],
    }


def _dated(mail: "Page | NearMiss") -> dict[str, Any]:
    return mail._asdict() | {"received": mail.received and mail.received.isoformat()}


def _time(stamp: str | None) -> str:
    return f"{datetime.fromisoformat(stamp):%a %Y-%m-%d %H:%M %Z}" if stamp else "No date"


def _show_sms(record: dict[str, Any]) -> None:
    def to(sms: dict[str, Any]) -> str:
        return "" if sms["to"] == record["recipient"] else f"to {sms['to']}"

    shown = [(sms["sent"], [sms["kind"], to(sms)], sms["sms"]) for sms in record["further_sms"]]
    for page in record["pages"]:
        held = f"held: {HOLDS.get(page['held'], page['held'])}" if page["held"] else ""
        shown.append((page["received"], [page["rule"] or ", ".join(page["topics"]), to(page), held], page["sms"]))
    for time, remarks, sms in sorted(
        shown, key=lambda item: datetime.fromisoformat(item[0]).timestamp() if item[0] else 0
    ):
        typer.secho(printable("  ".join(filter(None, (_time(time), *remarks)))), bold=True)
        typer.echo(f"  {printable(sms)}")
    if shown:
        typer.echo()


def _show_near_misses(misses: list[dict[str, Any]]) -> None:
    if not misses:
        return
    cut = f". These {NEAR_MISSES_SHOWN} came nearest; --json lists all" * (len(misses) > NEAR_MISSES_SHOWN)
    typer.secho(f"Near misses, which made no SMS: {len(misses)}{cut}", bold=True)
    for miss in misses[:NEAR_MISSES_SHOWN]:
        typer.echo(printable(f"{_time(miss['received'])}  {miss['sender']}: {miss['subject']}"))
        typer.echo(printable(f"  {score_of(miss)}: {miss['quote']}"))
    typer.echo()


def _show_days(days: list[dict[str, Any]]) -> None:
    if days:
        typer.secho(f"{'Day':14} {'Mails':>6} {'SMS':>5} {'Held':>5}", bold=True)
    for day in days:
        if day["mails"] or day["sms"]:
            counts = f"{day['mails']:6} {day['sms']:5} {day['held']:5}"
            remark = "  over a cap" if day["over_cap"] else ""
            typer.echo(f"{date.fromisoformat(day['day']):%a %Y-%m-%d} {counts}{remark}")


def _show_totals(record: dict[str, Any]) -> None:
    days = record["days"]
    span = f" from {days[0]['day']} to {days[-1]['day']}" if days else ""
    rate = f", {record['sms_per_day']:.1f} a day" if days else ""
    typer.echo(printable(f"Mails{span}: {record['mails']}. SMS to {record['recipient']}: {record['sms']}{rate}."))
    remarks = {
        "Digests among them": sum(sms["kind"] == "digest" for sms in record["further_sms"]),
        "Mails held for a digest": record["held"],
        "Days over max_per_hour or max_per_day": record["days_over_cap"],
        **{f"No SMS, being {reason}": count for reason, count in record["spared"].items()},
        "Without a date, so in no day's count": record["undated"],
        "Left out as too old (--weeks 0 takes all)": record["too_old"],
    }
    for remark, count in remarks.items():
        if count:
            typer.echo(f"{remark}: {count}")
