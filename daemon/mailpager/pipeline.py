"""Read, judge, compose: the one way from a mail to its SMS, for the daemon and every command."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from mailpager.compose.composer import compose, sequels
from mailpager.compose.sms import Sms
from mailpager.compose.style import Style
from mailpager.config.recipient import Recipient
from mailpager.config.root import Config
from mailpager.errors import UserError
from mailpager.mail.model import Mail
from mailpager.mail.reader import read
from mailpager.topics.judge import Interests, judge
from mailpager.topics.library import Library
from mailpager.topics.verdict import Verdict


@dataclass(frozen=True)
class Judged:
    """One mail for one recipient. The SMS is composed only when it is asked for."""

    recipient: Recipient
    mail: Mail
    verdict: Verdict
    style: Style
    # Shared by the recipients for whom the mail is judged alike.
    _composed: dict[tuple[Style, str, str], Sms] = field(default_factory=dict, compare=False)

    @property
    def sms(self) -> Sms:
        return self.framed()

    def framed(self, prefix: str = "", suffix: str = "", one_part: bool = False) -> Sms:
        style = replace(self.style, parts=1) if one_part else self.style
        if (style, prefix, suffix) not in self._composed:
            self._composed[style, prefix, suffix] = compose(self.mail, self.verdict, style, prefix, suffix)
        return self._composed[style, prefix, suffix]

    def sequels(self) -> list[str]:
        return sequels(self.mail, self.verdict, self.style)


class Pipeline:
    def __init__(
        self, config: Config, sms_overrides: Mapping[str, Any] | None = None, shipped_only: bool = False
    ) -> None:
        """Loads every recipient's topics, and raises UserError if one is missing or malformed."""
        self.config = config
        self._sms_overrides = dict(sms_overrides or {})
        self._topics_folder = None if shipped_only else config.topics_folder
        self._libraries: dict[bool, Library] = {}
        self._settings = {recipient.name: self._load_settings(recipient) for recipient in config.recipients}

    def run(self, raw: bytes, recipients: Iterable[Recipient], to_compose: bool = True) -> Iterator[Judged]:
        """Unless it is `to_compose`, the passages aren't rated, and no SMS may be asked for."""
        judged: dict[tuple[Mail, Interests], Judged] = {}
        for recipient, mail in self._read_for(raw, recipients):
            interests, style = self._settings_for(recipient)
            if alike := judged.get((mail, interests)):
                yield replace(alike, recipient=recipient, style=style)
            else:
                yield judged.setdefault((mail, interests), self.judge(mail, recipient, to_compose))

    def run_many(
        self,
        arrivals: Iterable[tuple[bytes, Iterable[Recipient]]],
        judge_all: Callable[[Iterable[tuple[Mail, Interests]]], list[Verdict]],
    ) -> list[list[Judged]]:
        """Like `run` for each, but `judge_all` judges. It is handed each mail as soon as that is read."""
        readings: list[list[tuple[Recipient, Mail, Style, int]]] = []
        numbers: dict[tuple[Mail, Interests], int] = {}

        def new_cases() -> Iterator[tuple[Mail, Interests]]:
            for raw, recipients in arrivals:
                readings.append([])
                for recipient, mail in self._read_for(raw, recipients):
                    (interests, style), unused = self._settings_for(recipient), len(numbers)
                    number = numbers.setdefault((mail, interests), unused)
                    readings[-1].append((recipient, mail, style, number))
                    if number == unused:
                        yield mail, interests

        verdicts = judge_all(new_cases())
        return [
            [Judged(recipient, mail, verdicts[number], style) for recipient, mail, style, number in reading]
            for reading in readings
        ]

    def _read_for(self, raw: bytes, recipients: Iterable[Recipient]) -> Iterator[tuple[Recipient, Mail]]:
        mails: dict[object, Mail] = {}
        for recipient in recipients:
            # Calendar parts are worded in the recipient's time zone.
            zone = self.config.zone_of(recipient)
            if zone not in mails:
                mails[zone] = read(raw, self.config.languages, zone)
            yield recipient, mails[zone]

    def judge(self, mail: Mail, recipient: Recipient, to_compose: bool = True) -> Judged:
        interests, style = self._settings_for(recipient)
        return Judged(recipient, mail, judge(mail, interests, to_compose), style)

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
        if recipient := self.config.recipient(name.lower()) if name else self.config.recipients[0]:
            return recipient
        raise UserError(f"no recipient is named {name!r}. Use a name from [[recipients]] in the config.")

    def _settings_for(self, recipient: Recipient) -> tuple[Interests, Style]:
        return self._settings.get(recipient.name) or self._load_settings(recipient)

    def _load_settings(self, recipient: Recipient) -> tuple[Interests, Style]:
        own = recipient.sms.model_dump(exclude_unset=True)
        try:
            style = replace(self.config.sms.model_copy(update=own).style(), **self._sms_overrides)
        except ValueError as error:
            raise UserError(str(error)) from None
        try:
            topics = tuple(map(self.library(paper=style.method == "paper").topic, dict.fromkeys(recipient.topics)))
        except UserError as error:
            raise UserError(f"recipients.topics of {recipient.name!r}: {error}") from None
        rules = tuple(rule.rule() for rule in recipient.rules)
        return Interests(topics, rules, recipient.page_all, recipient.lean, self.config.auth_hosts), style
