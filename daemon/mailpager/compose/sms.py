"""The results of composing: one SMS, and the set of texts that is stored for a mail."""

import json
from dataclasses import asdict, dataclass

from mailpager.text import gsm

_CUT_MARK = "..."


@dataclass(frozen=True, slots=True)
class Sms:
    text: str  # ready to send: all GSM-7, or UCS-2 for a script that GSM-7 lacks
    sender: str  # as the SMS names them
    kept: tuple[tuple[int, int, int], ...] = ()  # passage number, start and end of each stretch that it shows


@dataclass(frozen=True, slots=True)
class SmsTexts:
    """The texts that may be sent of one mail. Each is composed anew, as cutting an SMS could change its meaning."""

    full: str
    short: str = ""  # leaves room for a note, such as when the mail came
    brief: str = ""  # for a digest, without the sender
    sender: str = ""
    sequels: tuple[str, ...] = ()  # what `full` leaves out, for MORE
    written: str = ""  # the optional writer's text, which goes in place of `full` where it fits
    writer_note: str = ""  # the model that wrote it, or else why there is none

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def from_json(cls, text: str) -> "SmsTexts":
        return cls(**json.loads(text)) if text else cls("")

    def between(self, prefix: str, suffix: str, parts: int | None = None) -> str:
        """The longest text that fits between the two, by default in as many parts as the full one takes."""
        texts = [text for text in (self.written, self.full, self.short, self.brief_with_sender) if text] or [""]
        framed = (f"{prefix}{text}{suffix}" for text in texts)
        fitting = (text for text in framed if gsm.parts(text) <= (parts or gsm.parts(self.full)))
        return (next(fitting, "") or cut_to_fit(texts[-1], prefix, suffix)).strip()

    @property
    def brief_with_sender(self) -> str:
        return self.brief and ": ".join(filter(None, (self.sender, self.brief)))


def cut_to_fit(text: str, prefix: str = "", suffix: str = "") -> str:
    """The text cut between words to one SMS. It is for the pager's own notices, and mail that can't be composed."""
    if gsm.parts(whole := f"{prefix}{text}{suffix}") == 1:
        return whole
    words = text.split()[:80]
    while words and gsm.parts(f"{prefix}{' '.join(words)}{_CUT_MARK}{suffix}") > 1:
        words.pop()
    return f"{prefix}{' '.join(words)}{_CUT_MARK}{suffix}"
