"""`mailpager web`"""

from typing import Annotated

import typer

from mailpager.cli.options import DEFAULT_CONFIG, ConfigFile
from mailpager.cli.progress import shown_progress

commands = typer.Typer()


@commands.command()
def web(
    config: ConfigFile = DEFAULT_CONFIG,
    port: Annotated[int, typer.Option(min=0, max=65535, metavar="N", help="On loopback; 0 takes a free one.")] = 8725,
) -> None:
    """Serve the page that explains verdicts and teaches topics."""
    with shown_progress("Loading"):
        from mailpager.service.logs import start_logging
        from mailpager.web.desk import Desk
        from mailpager.web.server import serve

        desk = Desk(config)
        desk.load_parsers()
    start_logging()
    serve(desk, port)
