"""The whole config, and the look-ups that span its tables."""

import ipaddress
from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from mailpager.config.fields import Address, File, Name, Names, Seconds, Section, Zone, international
from mailpager.config.intake import ImapSettings, LmtpSettings, SmtpSettings
from mailpager.config.recipient import Audience, Caps, NumberAddressing, Recipient, SmsSettings, Texts
from mailpager.config.teams import Expectation, RelaySettings, Team
from mailpager.config.toml import DEFAULT_STATE_DIR
from mailpager.config.transports import GatewaySettings, ModemSettings
from mailpager.config.writer import WriterSettings
from mailpager.errors import UserError
from mailpager.text.languages import shipped_languages


def _host_and_port(typed: Any) -> tuple[str, int]:
    host, _, port = str(typed).strip().rpartition(":")
    if not host or not port.isdecimal() or not 0 < int(port) < 65536:
        raise ValueError(f'{typed!r} isn\'t a host and a port. Write it as "127.0.0.1:9725".')
    return host.strip("[]").lower(), int(port)


HostAndPort = Annotated[tuple[str, int], BeforeValidator(_host_and_port)]


class DeliverySettings(Section):
    repeat_window: Seconds = 30 * 60
    report_wait: Seconds = 2 * 60
    digest_after: Annotated[Seconds, Field(gt=0)] = 10 * 60
    fallback_after: Seconds = 15
    give_up_after: Seconds = 24 * 3600


class MonitoringSettings(Section):
    listen: HostAndPort | None = None
    tell: Names = ()
    tell_after: Seconds = 5 * 60
    mail_to: Address | None = None
    mail_via: HostAndPort = ("localhost", 25)

    @property
    def relay(self) -> RelaySettings:
        return RelaySettings.model_construct(host=self.mail_via[0], port=self.mail_via[1], security="none")

    @field_validator("listen")
    @classmethod
    def _on_loopback(cls, listen: tuple[str, int]) -> tuple[str, int]:
        if listen[0] != "localhost" and not ipaddress.IPv4Address(listen[0]).is_loopback:
            raise ValueError('metrics have no login, so they stay on loopback. Use "127.0.0.1:9725".')
        return listen


class Config(Section):
    state_dir: File = DEFAULT_STATE_DIR
    languages: Annotated[Names, Field(min_length=1)] = ("en", "de")
    time_zone: Zone | None = None
    keep_mail: Seconds = 7 * 86400
    retrain_every: Annotated[Seconds, Field(ge=1)] = 3600
    auth_hosts: Names = ()
    smtp: SmtpSettings | None = None
    lmtp: LmtpSettings | None = None
    imap: tuple[ImapSettings, ...] = ()
    modems: tuple[ModemSettings, ...] = ()
    gateways: tuple[GatewaySettings, ...] = ()
    recipients: tuple[Recipient, ...] = ()
    teams: tuple[Team, ...] = ()
    expect: tuple[Expectation, ...] = ()
    relay: RelaySettings | None = None
    numbers: NumberAddressing | None = None
    topics: dict[Name, Annotated[Texts, Field(min_length=1)]] = Field(default_factory=dict)
    sms: SmsSettings = Field(default_factory=SmsSettings)
    writer: WriterSettings | None = None
    delivery: DeliverySettings = Field(default_factory=DeliverySettings)
    monitoring: MonitoringSettings = Field(default_factory=MonitoringSettings)

    @model_validator(mode="before")
    @classmethod
    def _smtp_unless_mail_comes_another_way(cls, tables: Any) -> Any:
        return tables if {"smtp", "lmtp", "imap"} & set(tables) else {**tables, "smtp": {}}

    @field_validator("languages")
    @classmethod
    def _shipped(cls, languages: tuple[str, ...]) -> tuple[str, ...]:
        for language in languages:
            if language not in shipped_languages():
                raise ValueError(f"there is no language {language!r}. Choose from {', '.join(shipped_languages())}.")
        return tuple(dict.fromkeys(languages))

    @model_validator(mode="after")
    def _names_agree(self) -> Self:
        _require_unique("recipients.name", (recipient.name for recipient in self.recipients))
        _require_unique("teams.name", (each.name for each in self.addressees))
        _require_unique("expect.name", (expectation.name for expectation in self.expect))
        _require_unique("modems.device", (modem.device for modem in self.modems))
        _require_unique("modems.name", [modem.name for modem in self.modems] + [way.name for way in self.gateways])
        _require_unique("imap.folders", (f"{box.name}/{folder}" for box in self.imap for folder in box.all_folders))
        self._require_known("monitoring.tell", self.monitoring.tell)
        for number, account in enumerate(self.imap, 1):
            self._require_known(f"imap[{number}].recipients", account.recipients, or_team=True)
            if not self.readers_of(account):
                raise ValueError(f'imap[{number}].recipients: say whom this mailbox pages, as recipients = ["me"].')
        for table, audiences in (("recipients", self.recipients), ("teams", self.teams)):
            for number, audience in enumerate(audiences, 1):
                self._check_audience(f"{table}[{number}]", audience)
        for number, expectation in enumerate(self.expect, 1):
            self._require_known(f"expect[{number}].recipients", expectation.recipients, or_team=True)
            if unknown := [name for name in expectation.teams if not self.team(name)]:
                raise ValueError(f"expect[{number}].teams: no team is named {unknown[0]!r}. Use a name from [[teams]].")
            if not self.told_by(expectation):
                raise ValueError(f'expect[{number}].recipients: say whom it pages, as recipients = ["me"] or teams.')
        if self.relay and not any(map(self.reply_address_of, self.recipients)):
            raise ValueError('relay.sender: nobody has an address to write from. Add sender = "me@example.org".')
        return self

    @model_validator(mode="after")
    def _tokens_in_state_dir(self) -> Self:
        for account in self.imap:
            account.keep_token_in(self.state_dir)
        return self

    def _check_audience(self, key: str, audience: Audience) -> None:
        for rule in audience.rules:
            self._require_known(f"{key}.rules.escalate_to", rule.escalate_to)
        if audience.language and audience.language not in shipped_languages():
            raise ValueError(f"{key}.language: choose from {', '.join(shipped_languages())}.")
        if isinstance(audience, Team):
            self._require_known(f"{key}.members", audience.members)
            _require_unique(f"{key}.members", audience.members)
        elif isinstance(audience, Recipient) and (other := set(audience.break_through_topics) - set(audience.topics)):
            raise ValueError(f"{key}.break_through_topics: add {min(other)!r} to topics too.")

    def _require_known(self, key: str, names: Iterable[str], or_team: bool = False) -> None:
        for name in names:
            if name not in self._by_name or (self.team(name) and not or_team):
                raise ValueError(f"{key}: no recipient is named {name!r}. Use a name from [[recipients]].")

    def require_recipients(self) -> None:
        """`preview` and `train` work without any."""
        if not self.recipients:
            raise UserError("recipients: nobody is to be paged. Add [[recipients]] with name and phone.")

    @property
    def topics_folder(self) -> Path:
        return self.state_dir / "topics"

    @cached_property
    def addressees(self) -> tuple[Recipient, ...]:
        """All for whom mail is judged: the recipients, and each team as one."""
        return (*self.recipients, *(team.as_recipient() for team in self.teams))

    def sms_of(self, recipient: Recipient) -> SmsSettings:
        return self.sms.model_copy(update=recipient.sms.model_dump(exclude_unset=True))

    @property
    def parsed_languages(self) -> tuple[str, ...]:
        """The languages whose parsers are needed. With the default settings there are none."""
        settings = (self.sms, *(self.sms_of(each) for each in self.addressees if each.sms.model_fields_set))
        return tuple(self.languages) if any(each.style().parses for each in settings) else ()

    @property
    def first_addressee(self) -> Recipient:
        """The first recipient, or their team if no mail is for them alone."""
        first = self.recipients[0]
        has_mail = first.addresses or any(first.name in self.readers_of(account) for account in self.imap)
        teams = (team.name for team in self.teams if first.name in team.members)
        return first if has_mail else self._by_name[next(teams, first.name)]

    @cached_property
    def _by_name(self) -> dict[str, Recipient]:
        return {recipient.name: recipient for recipient in self.addressees}

    @cached_property
    def _by_address(self) -> dict[str, list[str]]:
        names: dict[str, list[str]] = {}
        for recipient in self.addressees:
            for address in set(recipient.addresses):
                names.setdefault(address, []).append(recipient.name)
        # An expected mail must not be refused, even if its address is nobody's.
        awaited = {address.lower(): self.told_by(each) for each in self.expect for address in each.address}
        return awaited | names

    @cached_property
    def _teams_by_name(self) -> dict[str, Team]:
        return {team.name: team for team in self.teams}

    def team(self, name: str) -> Team | None:
        return self._teams_by_name.get(name)

    def people(self, names: Iterable[str]) -> list[Recipient]:
        return list(filter(None, map(self.recipient, names)))

    def phone_of(self, name: str) -> str | list[str]:
        """For a team, those of its members."""
        return (
            [each.phone for each in self.people(team.members)]
            if (team := self.team(name))
            else self.recipient_for(name, "").phone
        )

    def members_of(self, name: str) -> tuple[str, ...]:
        """A team's members, or the one recipient."""
        return team.members if (team := self.team(name)) else (name,)

    def told_by(self, expectation: Expectation) -> list[str]:
        return list(dict.fromkeys([*expectation.recipients, *expectation.teams])) or self._sole_recipient()

    def _sole_recipient(self) -> list[str]:
        """The name of the only recipient, or none if there are several."""
        return [self.recipients[0].name] if len(self.recipients) == 1 else []

    def reply_address_of(self, recipient: Recipient) -> str | None:
        """The From address of what they send by REPLY."""
        of_teams = (address for team in self.teams if recipient.name in team.members for address in team.addresses)
        return next(filter(None, (self.relay.sender, *recipient.addresses, *of_teams)), None) if self.relay else None

    def recipient(self, name: str) -> Recipient | None:
        """The recipient or team of this name, or the one that NUMBER@domain addressing makes of a number."""
        if name in self._by_name or not (self.numbers and name.startswith(self.numbers.prefixes)):
            return self._by_name.get(name)
        caps = self.numbers.model_dump(include=set(Caps.model_fields))
        return Recipient(name=name, phone=name, topics=(), page_all=True, **caps)

    def recipient_for(self, name: str, phone: str) -> Recipient:
        """Whom stored mail or SMS are for now, though the config may have changed since.

        A recipient who was renamed is found by number, and one whose number was corrected by name. For one who has
        left, nobody knows what is urgent, so everything is.
        """
        if (named := self.recipient(name)) and named.phone in (phone, ""):
            return named
        renamed = next((recipient for recipient in self.recipients if recipient.phone == phone), None)
        return renamed or named or _unknown_recipient(name, phone)

    def addressees_for(self, name: str, phone: str | list[str]) -> list[Recipient]:
        """Like `recipient_for`. A renamed team is found by its members. If it is gone, they get its mail."""
        if isinstance(phone, str):
            return [self.recipient_for(name, phone)]
        same = [name] if self.team(name) else [team.name for team in self.teams if self.phone_of(team.name) == phone]
        return self.people(same) or [_unknown_recipient(each, each) for each in phone]

    def route(self, address: str) -> list[str]:
        """The names of the recipients that mail to this address is for."""
        if address.lower() == "postmaster":  # the one address that needs no domain (RFC 5321, 4.5.1)
            postmasters = (names for known, names in self._by_address.items() if known.startswith("postmaster@"))
            return list(dict.fromkeys(name for names in postmasters for name in names))
        local, _, domain = address.lower().rpartition("@")
        for candidate in (local, local.partition("+")[0]):
            if names := self._by_address.get(f"{candidate}@{domain}"):
                return names
        if not self.numbers or domain != self.numbers.domain:
            return []
        try:
            phone = international(local if local.startswith(("+", "00")) else f"+{local}")
        except ValueError:
            return []
        return [phone] if phone.startswith(self.numbers.prefixes) else []

    def readers_of(self, account: ImapSettings) -> list[str]:
        return list(account.recipients) or self._by_address.get(account.user.lower(), self._sole_recipient())

    def zone_of(self, recipient: Audience) -> Zone | None:
        return recipient.time_zone or self.time_zone

    def language_of(self, recipient: Recipient) -> str:
        return recipient.language or self.languages[0]


def _unknown_recipient(name: str, phone: str) -> Recipient:
    return Recipient.model_construct(name=name, phone=phone, topics=(), page_all=True)


def _require_unique(key: str, values: Iterable[object]) -> None:
    for value, count in Counter(values).items():
        if count > 1:
            raise ValueError(f"{key}: {str(value)!r} is given twice. Give each its own.")
