"""Times a command as its user sees it, on a terminal."""

import os
import select
import subprocess
import time
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from tests.support.daemon import COMMAND

LONGEST_RUN_SECONDS = 1800
_TERMINAL = {"TERM": "xterm"}


class Timing(NamedTuple):
    seconds: float
    longest_silence: float


def timed(*arguments: str | Path, until: bytes = b"") -> Timing:
    """A server is timed `until` it has printed that."""
    screen, far_end = os.openpty()
    moments, shown = [time.monotonic()], b""
    deadline = moments[0] + LONGEST_RUN_SECONDS
    with subprocess.Popen(
        [COMMAND, *arguments], stdin=subprocess.DEVNULL, stdout=far_end, stderr=far_end, env=os.environ | _TERMINAL
    ) as process:
        os.close(far_end)
        with suppress(OSError):  # a terminal ends with EIO
            while (left := deadline - time.monotonic()) > 0 and select.select([screen], [], [], left)[0]:
                shown = shown[-1000:] + os.read(screen, 2**16)
                moments.append(time.monotonic())
                if until and until in shown:
                    break
            process.kill()
    moments.append(time.monotonic())
    os.close(screen)
    if process.returncode and not (until and until in shown):
        raise RuntimeError(f"{process.args!r} ended with {process.returncode}: {shown.decode(errors='replace')}")
    return Timing(moments[-1] - moments[0], max(later - earlier for earlier, later in pairwise(moments)))
