"""The one way from a mail to its SMS, for the daemon and every command: read, judge, compose."""

import time
from collections.abc import Iterable, Mapping
from copy import copy
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cache
from typing import Any

from mailpager.compose.composer import compose, compose_texts
from mailpager.compose.sms import Sms, SmsTexts
from mailpager.compose.style import Style
from mailpager.config.recipient import Recipient
from mailpager.config.root import Config
from mailpager.errors import UserError
from mailpager.mail.model import Mail
from mailpager.mail.reader import read
from mailpager.topics.judge import Interests, judge
from mailpager.topics.lessons import Taught
from mailpager.topics.lists.library import Library
from mailpager.topics.lists.topic import Topic
from mailpager.topics.taught import TaughtJudge
from mailpager.topics.verdict import Verdict


@dataclass(frozen=True)
class Judged:
    """One mail for one recipient. Composing is the slowest stage, so it is done only when a text is asked for."""

    recipient: Recipient
    mail: Mail
    verdict: Verdict
    style: Style
    # Shared by the recipients for whom the mail is judged alike.
    _texts: dict[tuple[Style, int], SmsTexts] = field(default_factory=dict, compare=False)

    def sms(self, reserved: int = 0) -> Sms:
        """`reserved` characters stay free for a note of the pager's own."""
        return compose(self.mail, self.verdict, self.style, reserved)

    def texts(self, reserved: int = 0) -> SmsTexts:
        if (self.style, reserved) not in self._texts:
            self._texts[self.style, reserved] = compose_texts(self.mail, self.verdict, self.style, reserved)
        return self._texts[self.style, reserved]


class Pipeline:
    def __init__(
        self, config: Config, sms_overrides: Mapping[str, Any] | None = None, shipped_only: bool = False
    ) -> None:
        """Loads every recipient's topics, and raises UserError if one is missing or malformed."""
        self.config = config
        self._sms_overrides = dict(sms_overrides or {})
        self._topics_folder = None if shipped_only else config.topics_folder
        self.taught: Mapping[str, Taught] = {}  # by recipient
        self._judges: dict[str, TaughtJudge] = {}
        self._libraries: dict[bool, Library] = {}
        self._settings = {recipient.name: self._load_settings(recipient) for recipient in config.addressees}

    def with_taught(self, taught: Mapping[str, Taught]) -> "Pipeline":
        """A copy that judges by what the recipients have taught."""
        new = copy(self)
        kept = {name: each for name, each in self._judges.items() if each.taught == taught.get(name)}
        new.taught, new._judges = taught, {name: kept.get(name) or TaughtJudge(each) for name, each in taught.items()}
        return new

    def run(
        self, raw: bytes, recipients: Iterable[Recipient], received: float | None = None, words_only: bool = False
    ) -> list[Judged]:
        """Reads and judges a mail, once for all recipients whose settings are alike. By default it came now."""
        read_in = cache(lambda zone: read(raw, self.config.languages, zone))  # calendar parts differ by time zone
        alike: dict[tuple[Mail, Interests, TaughtJudge | None], Judged] = {}
        judged = []
        for recipient in recipients:
            mail, (interests, style) = read_in(self.config.zone_of(recipient)), self._settings_for(recipient, received)
            key = (mail, interests, self._judges.get(recipient.name))
            first = alike.get(key) or alike.setdefault(key, self.judge(mail, recipient, received, words_only))
            judged.append(replace(first, recipient=recipient, style=style))
        return judged

    def judge(
        self, mail: Mail, recipient: Recipient, received: float | None = None, words_only: bool = False
    ) -> Judged:
        interests, style = self._settings_for(recipient, received)
        own = self._judges.get(recipient.name)
        return Judged(recipient, mail, (own.judge if own else judge)(mail, interests, words_only), style)

    def topics_of(self, recipient: Recipient) -> list[Topic]:
        """With the recipient's lessons."""
        own = self._judges.get(recipient.name)
        return [own.topic(topic) if own else topic for topic in self._settings_for(recipient, None)[0].topics]

    def library(self, paper: bool = False) -> Library:
        if paper not in self._libraries:
            self._libraries[paper] = Library(self.config.languages, self._topics_folder, self.config.topics, paper)
        return self._libraries[paper]

    def reader(self, name: str | None = None) -> Recipient:
        """The recipient to preview for: the one named, or the first, or someone who follows every topic."""
        if name is None and not self.config.recipients:
            anyone = Recipient.model_construct(name="anyone", phone="", topics=tuple(self.library().names()))
            self._settings[anyone.name] = self._load_settings(anyone)
            return anyone
        if recipient := self.config.recipient(name.lower()) if name else self.config.first_addressee:
            return recipient
        raise UserError(f"no recipient is named {name!r}. Use a name from [[recipients]] in the config.")

    def _settings_for(self, recipient: Recipient, received: float | None) -> tuple[Interests, Style]:
        interests, style = self._settings.get(recipient.name) or self._load_settings(recipient)
        if not recipient.rules:
            return interests, style
        local = datetime.fromtimestamp(received or time.time(), self.config.zone_of(recipient))
        return replace(interests, rules=recipient.rules_at(local)), style

    def _load_settings(self, recipient: Recipient) -> tuple[Interests, Style]:
        try:
            style = replace(self.config.sms_of(recipient).style(), **self._sms_overrides)
        except ValueError as error:
            raise UserError(str(error)) from None
        try:
            topics = tuple(map(self.library(paper=style.method == "paper").topic, dict.fromkeys(recipient.topics)))
        except UserError as error:
            raise UserError(
                f"{'teams' if self.config.team(recipient.name) else 'recipients'}.topics of {recipient.name!r}: {error}"
            ) from None
        return Interests(topics, (), recipient.page_all, recipient.lean, self.config.auth_hosts), style
