"""`mailpager run`, which starts the daemon, and `mailpager send`, which sends a test SMS."""

import json
import sys
from typing import Annotated

import typer

from mailpager.cli.options import DEFAULT_CONFIG, AsJson, ConfigFile, ForRecipient
from mailpager.cli.progress import shown_progress
from mailpager.errors import UserError
from mailpager.text.explanations import delivery_lines

commands = typer.Typer()

MOST_TEST_PARTS = 3


@commands.command()
def run(
    config: ConfigFile = DEFAULT_CONFIG,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Log each SMS instead of sending it.")] = False,
) -> None:
    """Run the daemon."""
    from mailpager.service.daemon import run_daemon
    from mailpager.service.logs import start_logging

    start_logging()
    run_daemon(config, dry_run)


@commands.command()
def send(
    text: Annotated[str, typer.Argument()] = "mailpager: this is a test.",
    config: ConfigFile = DEFAULT_CONFIG,
    recipient: ForRecipient = None,
    as_json: AsJson = False,
) -> None:
    """Send a test SMS, with or without a running daemon."""
    from mailpager.text import gsm

    text = gsm.fold(text, keep_scripts=gsm.needs_ucs2(text)).strip()
    if not text or gsm.parts(text) > MOST_TEST_PARTS:
        raise UserError(f"the text must have something to show, and fit {MOST_TEST_PARTS} SMS. Change it.")
    with shown_progress("Sending"):
        from mailpager.config.file import load_config
        from mailpager.pipeline import Pipeline
        from mailpager.service.single_send import send_test

        pipeline = Pipeline(load_config(config))
        pipeline.config.require_recipients()
        reader = pipeline.reader(recipient or pipeline.config.recipients[0].name)
        if pipeline.config.team(reader.name):
            raise UserError(f"{reader.name} is a team. Name one of its members with --recipient.")
        record = send_test(pipeline, reader, text)
    print(json.dumps(record) if as_json else "\n".join(delivery_lines(record, pipeline.config.zone_of(reader))))
    if record["state"] == "handed over":
        print("The gateway took the SMS, but doesn't say whether it was sent. Look at the phone.", file=sys.stderr)
    elif record["state"] not in ("sent", "delivered"):
        raise UserError("the SMS is not known to have gone out. `mailpager doctor` says why.")
