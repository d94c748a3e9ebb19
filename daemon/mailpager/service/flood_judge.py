"""In a flood, a child judges on a second core while the daemon receives, reads and stores.

It is given mail that is already read, so it loads neither spaCy nor the readers' libraries. It holds no state that
matters: whatever it fails at, the daemon judges itself.
"""

import pickle
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from subprocess import DEVNULL, PIPE, Popen

from mailpager.mail.model import Mail
from mailpager.topics.judge import Interests, judge
from mailpager.topics.topic import Topic
from mailpager.topics.verdict import Verdict

LINGER_SECONDS = 30.0


class FloodJudge:
    def __init__(self) -> None:
        self._child: Popen[bytes] | None = None
        self._topic_numbers: dict[Topic, int] = {}
        self._wanted_at: float | None = None

    @property
    def is_running(self) -> bool:
        return self._child is not None

    def want(self) -> None:
        """Starts the child, but only once in a flood."""
        is_new, self._wanted_at = self._wanted_at is None, time.monotonic()
        if is_new:
            self._topic_numbers = {}
            # Its tracebacks could quote a mail. It ends with the daemon, whose death closes its input.
            command = (sys.executable, "-P", "-m", __name__)
            self._child = Popen(command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, start_new_session=True)

    def linger(self) -> float | None:
        """Gives the child's memory back once the flood is over. Until then, returns when to ask again."""
        if self._wanted_at is not None and (left := self._wanted_at + LINGER_SECONDS - time.monotonic()) > 0:
            return left
        self.stop()
        self._wanted_at = None
        return None

    def stop(self) -> None:
        child, self._child = self._child, None
        if child:
            with suppress(BrokenPipeError), child:
                child.kill()

    def judge_all(self, cases: Iterable[tuple[Mail, Interests]]) -> list[Verdict]:
        """The verdicts, without ratings. After an error, `stop` must be called."""
        child = self._child
        assert child and child.stdin and child.stdout
        for mail, interests in cases:
            # Topics are large, so each is sent only once.
            new = [topic for topic in interests.topics if topic not in self._topic_numbers]
            numbers = [self._topic_numbers.setdefault(topic, len(self._topic_numbers)) for topic in interests.topics]
            child.stdin.write(pickle.dumps((mail, replace(interests, topics=()), new, numbers)))
            child.stdin.flush()
        child.stdin.write(pickle.dumps(None))
        child.stdin.flush()
        verdicts: list[Verdict] = pickle.load(child.stdout)
        return verdicts


def _verdicts_on_batch(topics: list[Topic]) -> Iterator[Verdict]:
    while case := pickle.load(sys.stdin.buffer):
        mail, interests, new, numbers = case
        topics += new
        yield judge(mail, replace(interests, topics=tuple(topics[number] for number in numbers)), rated=False)


def _serve() -> None:
    topics: list[Topic] = []
    with suppress(EOFError):
        while True:
            # One answer for the batch, or both ends could block on a full pipe.
            sys.stdout.buffer.write(pickle.dumps(list(_verdicts_on_batch(topics))))
            sys.stdout.buffer.flush()


if __name__ == "__main__":
    _serve()
