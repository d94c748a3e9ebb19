"""`mailpager preview`, which shows the verdict and the SMS for mail in files."""

import json
import os
import stat
import sys
import time
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import asdict
from enum import StrEnum
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from mailpager.cli.options import AsJson, ForRecipient, WithEntries
from mailpager.cli.progress import shown_progress
from mailpager.learning.progress import quietly
from mailpager.text.explanations import Record, author_of, left_out, reason_rows
from mailpager.text.printable import printable

if TYPE_CHECKING:
    from mailpager.pipeline import Judged, Pipeline

commands = typer.Typer()


class Method(StrEnum):
    FACTS = "facts"
    PAPER = "paper"


@commands.command()
def preview(
    paths: Annotated[list[str], typer.Argument(metavar="PATH...", help=".eml or mbox files, Maildirs, folders or -.")],
    config: Annotated[Path | None, typer.Option(metavar="FILE", help="Without it, every shipped topic counts.")] = None,
    recipient: ForRecipient = None,
    as_json: AsJson = False,
    entries: WithEntries = False,
    force: Annotated[bool, typer.Option("--force", help="Also compose the SMS of mail that isn't urgent.")] = False,
    method: Annotated[Method | None, typer.Option(help="paper is the published method.")] = None,
    max_level: Annotated[int | None, typer.Option(metavar="N", help="The highest level of cutting, 0 to 6.")] = None,
) -> None:
    """Show the verdict and the SMS for mail, and send nothing."""
    from mailpager.mail.files import mails_in

    with shown_progress("Loading"):
        pipeline = _pipeline(config, {"method": method and method.value, "max_level": max_level})
    reader = pipeline.reader(recipient)
    previewed, write = 0, _sms_writer(pipeline)
    # Output that reaches the screen, also through a pipe, is its own progress, and a clock would garble it.
    to_file = stat.S_ISREG(os.fstat(sys.stdout.fileno()).st_mode)
    with shown_progress("Previewing", in_logs=False) if to_file else nullcontext(quietly) as progress:
        for source, raw in progress(chain.from_iterable(map(mails_in, paths)), "Mails"):
            previewed += 1
            (judged,) = pipeline.run(raw, [reader])
            quieted = _quieted(pipeline.config.state_dir, judged) if config and judged.verdict.urgent else ""
            sms = write(judged) if force or (judged.verdict.urgent and not quieted) else {"sms": None}
            sms |= {"quieted": quieted} if quieted else {}
            if as_json:
                print(json.dumps(_as_record(source, judged, sms)))
            else:
                _show(source, judged, sms, entries)
    if not previewed:
        print(printable(f"There is no mail in {', '.join(paths)}."), file=sys.stderr)


def _pipeline(config: Path | None, sms_options: dict[str, Any]) -> "Pipeline":
    from mailpager.config.file import load_config
    from mailpager.config.root import Config
    from mailpager.pipeline import Pipeline
    from mailpager.store.lessons import taught_in

    settings = load_config(config) if config else Config()
    overrides = {key: value for key, value in sms_options.items() if value is not None}
    pipeline = Pipeline(settings, overrides, shipped_only=config is None)
    return pipeline.with_taught(taught_in(settings.state_dir)) if config else pipeline


def _quieted(state_dir: Path, judged: "Judged") -> str:
    """Names the mark that quiets the mail, if one does."""
    from mailpager.policy.quieting import MailKind, note_on
    from mailpager.store.database import has_store, latest_store

    if not has_store(state_dir):
        return ""
    with latest_store(state_dir) as db:
        return note_on(db, judged.recipient.name, MailKind.of_mail(judged.mail, judged.verdict), time.time())


def _sms_writer(pipeline: "Pipeline") -> Callable[["Judged"], Record]:
    """A function that gives a mail's SMS and, with [writer], who wrote it."""
    if not (settings := pipeline.config.writer):
        return lambda judged: {"sms": judged.sms().text}
    import asyncio

    from mailpager.writer.request import reason_not_to_ask, request_for
    from mailpager.writer.writer import Writer

    writer = Writer()

    def write(judged: "Judged") -> Record:
        texts = judged.texts()
        if not (note := reason_not_to_ask(judged, texts)):
            texts = asyncio.run(writer.write(settings, request_for(judged, texts), texts))
        author = "writer" if texts.written else "mailpager"
        return {"sms": texts.written or texts.full, "written_by": author, "writer_note": note or texts.writer_note}

    return write


def _as_record(source: str, judged: "Judged", sms: Record) -> dict[str, Any]:
    mail, verdict = judged.mail, judged.verdict
    rated = zip(mail.passages, verdict.ratings, strict=True)
    return {
        "source": source,
        "urgent": verdict.urgent,
        "emergency": verdict.emergency,
        "topics": verdict.topics,
        **sms,
        "sentences": [{"text": passage.text, "topics": rating.topics} for passage, rating in rated],
        "reasons": [asdict(reason) for reason in verdict.reasons],
        "sender": mail.sender_address,
        "subject": mail.subject,
        "language": mail.language,
        "trouble": mail.trouble,
    }


def _show(source: str, judged: "Judged", record: Record, with_entries: bool) -> None:
    from mailpager.text import gsm

    mail, verdict = judged.mail, judged.verdict
    typer.secho(printable(source), bold=True)
    typer.echo(printable(f"  From     {mail.sender_name} <{mail.sender_address}>"))
    typer.echo(printable(f"  Subject  {mail.subject}"))
    outcome = "emergency" if verdict.emergency else "urgent" if verdict.urgent else "not urgent"
    outcome += f", but {printable(record['quieted'])}" if "quieted" in record else ""
    typer.secho(f"  Verdict  {outcome}", fg="red" if verdict.urgent else None)
    for label, line in reason_rows([asdict(reason) for reason in verdict.reasons], with_entries):
        typer.echo(printable(f"  {label:<8} {line}"))
    for note in filter(None, (mail.trouble, left_out(mail.quoted_lines, mail.signature))):
        typer.echo(printable(f"  Note     {note}"))
    for passage, rating in zip(mail.passages, verdict.ratings, strict=True):
        if rating.topics:
            typer.secho(printable(f"         * {passage.text} ({', '.join(rating.topics)})"), fg="yellow", bold=True)
        else:
            typer.secho(printable(f"           {passage.text}"), dim=True)
    if (sms := record["sms"]) is not None:
        unit = "septets" if gsm.is_gsm(sms) else "UCS-2 units"
        typer.secho(f"  SMS      {printable(sms)}  ({gsm.length(sms)} {unit})", fg="green")
    if "written_by" in record:
        typer.echo(printable(f"           {author_of(record)}"))
    typer.echo()
