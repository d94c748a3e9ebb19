"""The entry point of the `mailpager` command."""

import atexit
import gc
import signal
import sys


def main() -> None:
    # Loading takes seconds, and a reload that is asked for meanwhile would end the daemon. It waits instead.
    if sys.argv[1:2] == ["run"]:
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGHUP])
    # A command that soon ends would spend a quarter of its time seeking garbage among what it has just loaded.
    if sys.argv[1:2] not in (["run"], ["web"]):
        gc.set_threshold(100_000)
        atexit.register(gc.freeze)
    from mailpager.cli import app

    app.main()


if __name__ == "__main__":
    main()
