"""Who is paged, for what, and how much."""

import re
from dataclasses import replace
from datetime import datetime
from functools import cache, cached_property
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, field_validator, model_validator

from mailpager.compose.style import Style
from mailpager.config.fields import Address, AnyCase, Name, Names, OneOrMore, Phone, Seconds, Section, Zone
from mailpager.config.hours import ClockTime, WeeklyHours
from mailpager.topics.rules import Rule, searcher

Texts = Annotated[tuple[Annotated[str, Field(min_length=1)], ...], OneOrMore]
Cap = Annotated[int, Field(ge=1)]
Interval = Annotated[Seconds, Field(ge=1)]


def _pattern(typed: str) -> str:
    searcher(typed)
    return typed


Patterns = Annotated[tuple[Annotated[str, Field(min_length=1), AfterValidator(_pattern)], ...], OneOrMore]


class SmsSettings(Section):
    method: Annotated[Literal["facts", "paper"], AnyCase] = "facts"
    max_level: int | None = None
    parts: int = 1
    gap: str | None = None
    layout: str | None = None
    aliases: dict[Name, str] = Field(default_factory=dict)
    abbreviations: dict[Name, str] = Field(default_factory=dict)
    ascii_only: bool = False

    @model_validator(mode="after")
    def _makes_a_style(self) -> Self:
        self.style()
        return self

    def style(self) -> Style:
        return Style(
            **self.model_dump(exclude={"aliases", "abbreviations"}),
            aliases=tuple(self.aliases.items()),
            abbreviations=tuple(self.abbreviations.items()),
        )


class Conditions(Section):
    """What a rule or an expectation asks of a mail."""

    name: str = ""
    sender: Texts = ()
    domain: Texts = ()
    address: Texts = ()
    subject: Texts = ()
    body: Texts = ()
    header: Texts = ()
    sender_regex: Patterns = ()
    subject_regex: Patterns = ()
    body_regex: Patterns = ()

    @model_validator(mode="after")
    def _has_a_condition(self) -> Self:
        if not (self._given() or getattr(self, "hours", None)):
            raise ValueError("the rule has no condition. Add sender, domain, address, subject, body or header.")
        return self

    def _given(self) -> dict[str, Any]:
        return {key: value for key in Conditions.model_fields if key != "name" and (value := getattr(self, key))}

    @cached_property
    def rule(self) -> Rule:
        given = self._given()
        name = self.name or ", ".join(f"{key} {' or '.join(values)}" for key, values in given.items()) or "hours"
        return Rule(name=name, page=getattr(self, "page", "always"), **given)


class RuleSettings(Conditions):
    page: Annotated[Literal["always", "emergency", "never"], AnyCase]
    hours: WeeklyHours | None = None
    escalate_to: Names = ()
    escalate_after: Seconds = 600
    repeat_every: Interval | None = None

    @model_validator(mode="after")
    def _can_escalate(self) -> Self:
        if (self.escalate_to or self.repeat_every) and self.page == "never":
            raise ValueError(
                'a rule that never pages can\'t escalate or repeat. Set page = "always", or remove that key.'
            )
        return self


class Caps(Section):
    max_per_hour: Cap = 20
    max_per_day: Cap = 100
    max_emergencies_per_hour: Cap = 40


class Audience(Section):
    """What a recipient and a team have in common: which mail is theirs, and which of it is urgent."""

    name: Annotated[Name, Field(min_length=1)]
    addresses: Annotated[tuple[Address, ...], OneOrMore] = ()
    topics: Names = ("appointments", "deadlines", "incidents", "travel")
    page_all: bool = False
    lean: Annotated[Literal["balanced", "precision", "recall"], AnyCase] = "balanced"
    rules: tuple[RuleSettings, ...] = ()
    language: Name | None = None
    time_zone: Zone | None = None
    sms: SmsSettings = Field(default_factory=cache(SmsSettings))  # one for all, as there may be thousands

    @cached_property
    def named_rules(self) -> dict[str, RuleSettings]:
        """In order. A verdict names its rule, so one whose name is taken gets its number too."""
        named: dict[str, RuleSettings] = {}
        for number, settings in enumerate(self.rules, 1):
            name = settings.rule.name
            named[f"{name} (rule {number})" if name in named else name] = settings
        return named

    def rules_at(self, local: datetime) -> tuple[Rule, ...]:
        in_force = (
            (name, each) for name, each in self.named_rules.items() if not each.hours or each.hours.include(local)
        )
        return tuple(each.rule if name == each.rule.name else replace(each.rule, name=name) for name, each in in_force)


class Recipient(Audience, Caps):
    phone: Phone
    quiet_hours: WeeklyHours | None = None
    break_through_topics: Names = ()
    break_through_senders: Names = ()
    heartbeat: ClockTime | None = None


class NumberAddressing(Caps):
    """Mail to NUMBER@domain goes to that number."""

    domain: Name
    prefixes: Annotated[Texts, Field(min_length=1)]

    @field_validator("prefixes")
    @classmethod
    def _international(cls, typed: tuple[str, ...]) -> tuple[str, ...]:
        prefixes = tuple(re.sub(r"^00", "+", re.sub(r"[\s()-]", "", prefix)) for prefix in typed)
        if not all(re.fullmatch(r"\+[1-9]\d*", prefix) for prefix in prefixes):
            raise ValueError('each prefix starts with a country code, such as "+49151".')
        return prefixes
