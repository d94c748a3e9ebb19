"""A recipient's settings for the SMS."""

from dataclasses import dataclass
from string import Formatter
from typing import Literal

from mailpager.text import gsm

HIGHEST_LEVEL = 6
MOST_PARTS = 10
LAYOUT = "{sender}: {subject}: {text}"
_LONGEST_LAYOUT = 60


@dataclass(frozen=True, slots=True)
class Style:
    """The settings of `[sms]`. A value of None stands for the method's default."""

    method: Literal["facts", "paper"] = "facts"
    max_level: int | None = None  # the highest kind of phrase that may be deleted, 0 to 6
    parts: int = 1  # concatenated parts that one SMS may take
    gap: str | None = None  # marks where content was left out
    layout: str | None = None
    aliases: tuple[tuple[str, str], ...] = ()  # an address, `@domain` or name, and what the SMS calls that sender
    abbreviations: tuple[tuple[str, str], ...] = ()  # a word or phrase, and its short form
    ascii_only: bool = False  # for pagers and alarm panels that show nothing else

    def __post_init__(self) -> None:
        if self.method not in ("facts", "paper"):
            raise ValueError(f'there is no method {self.method!r}. Use "facts" or "paper".')
        if self.max_level is not None and not 0 <= self.max_level <= HIGHEST_LEVEL:
            raise ValueError(f"there is no level {self.max_level}. Use 0 (delete nothing) to {HIGHEST_LEVEL}.")
        if not 1 <= self.parts <= MOST_PARTS:
            raise ValueError(f"an SMS can't have {self.parts} parts. Use 1 to {MOST_PARTS}.")
        if self.gap is not None and (len(self.gap) > 3 or not self._can_send(self.gap)):
            raise ValueError(f'{self.gap!r} is no gap mark. Use up to three signs that an SMS has, such as "_" or "^".')
        if self.layout is not None:
            self._check_layout(self.layout)
        for long, short in (*self.aliases, *self.abbreviations):
            if not long.strip() or not short.strip():
                raise ValueError(f"{long!r} = {short!r} has an empty side. Fill it in, or remove the entry.")

    @property
    def parses(self) -> bool:
        """Whether it deletes by the kind of phrase, which only a parser can tell."""
        by_phrase = self.max_level is not None and self.max_level > 2
        return by_phrase and (self.method == "paper" or self.max_level != HIGHEST_LEVEL)

    def _can_send(self, text: str) -> bool:
        return gsm.is_gsm(text) and (text.isascii() or not self.ascii_only)

    def _check_layout(self, layout: str) -> None:
        remedy = f'Use {{text}} once, and {{sender}} and {{subject}} at most once, as in "{LAYOUT}".'
        try:
            fields = [(name, spec, how) for _, name, spec, how in Formatter().parse(layout) if name is not None]
        except ValueError as error:
            raise ValueError(f"the layout {layout!r} has a stray brace. {remedy}") from error
        known = {(name, "", None) for name in ("sender", "subject", "text")}
        if not known.issuperset(fields) or len(set(fields)) < len(fields) or "{text}" not in layout:
            raise ValueError(f"the layout {layout!r} has the wrong fields. {remedy}")
        if len(layout) > _LONGEST_LAYOUT or not self._can_send(layout):
            raise ValueError(f"the layout {layout!r} won't go in an SMS. Use up to {_LONGEST_LAYOUT} plain characters.")
