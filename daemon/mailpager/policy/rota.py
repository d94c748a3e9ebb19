"""Who of a team is on call: by its rota, by its calendar, or because someone took the shift from their phone."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime, time, timedelta, tzinfo
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple
from unicodedata import normalize

from mailpager.config.teams import Team
from mailpager.errors import UserError
from mailpager.policy.replies.commands import any_phrase
from mailpager.store.notes import TakenShift
from mailpager.text.durations import DAY, HOUR
from mailpager.text.languages import words_in_any_language

MOST_CALENDAR_BYTES = 10 * 2**20
MOST_SHIFTS = 2000

_EVENT_EDGE = re.compile(r"^(?:(?=BEGIN:VEVENT$)|(?<=^END:VEVENT\n))", re.MULTILINE)
_DAY = re.compile(r"^DT(?:START|END)\b.*:(\d{8})", re.MULTILINE | re.IGNORECASE)
_REACHES_FURTHER = re.compile(r"^(?:RRULE|RDATE|RECURRENCE-ID|DURATION)", re.MULTILINE | re.IGNORECASE)
_UID = re.compile(r"^UID\b.*", re.MULTILINE | re.IGNORECASE)


class Shift(NamedTuple):
    start: float
    end: float
    on_call: tuple[str, ...]  # nobody in a gap, where everyone is paged
    away: tuple[str, ...] = ()


def shifts(team: Team, zone: tzinfo | None, start: float, end: float, taken: TakenShift | None) -> list[Shift]:
    """Who is on call between the two times, with no overlap. Raises UserError if the calendar can't be read."""
    regular = list(_regular_shifts(team, zone, start, end))
    if len(regular) == MOST_SHIFTS:
        end = min(end, regular[-1].end)
    # Where several overlap, a taken shift wins, then an event, and among events the shortest.
    ranked = sorted(_events(team, zone, start, end), key=lambda event: event.end - event.start) + regular
    took = Shift(taken["since"], taken["until"], (taken["name"],)) if taken and taken["name"] in team.members else None
    edges = {edge for shift in [*ranked, *filter(None, [took])] for edge in shift[:2] if start < edge < end}
    found: list[Shift] = []
    for first, last in pairwise(sorted({start, end, *edges})):
        now = [shift for shift in ranked if shift.start <= first < shift.end]
        away = tuple(dict.fromkeys(name for shift in now for name in shift.away))
        manned = [shift for shift in now if set(shift.on_call) - set(away)]
        names = (name for shift in manned if shift[:2] == manned[0][:2] for name in shift.on_call if name not in away)
        on_call = took.on_call if took and took.start <= first < took.end else tuple(dict.fromkeys(names))
        if found and found[-1][2:] == (on_call, away):
            first = found.pop().start
        found.append(Shift(first, last, on_call, away))
    return found


def read_ahead(team: Team, zone: tzinfo | None, now: float) -> None:
    """A long calendar takes seconds to read, which no mail should wait for. Its faults are told when one needs it."""
    with suppress(UserError):
        for moment in (now, now + 60):
            _events(team, zone, moment, moment)


def _regular_shifts(team: Team, zone: tzinfo | None, start: float, end: float) -> Iterator[Shift]:
    if not (team.rota and (first := team.rota.start) and (length := team.rota.shift)):
        return
    local = first.astimezone(zone).replace(tzinfo=None) if first.tzinfo else first

    def handover(number: int) -> float:
        """By the local clock, so that 09:00 stays 09:00 in summer. Shifts of under two hours might vanish that way."""
        if length < 2 * HOUR:
            return local.replace(tzinfo=zone).timestamp() + number * length
        return (local + timedelta(seconds=number * length)).replace(tzinfo=zone).timestamp()

    earliest = max(int((start - handover(0)) // length) - 1, 0)
    for number in range(earliest, earliest + MOST_SHIFTS):
        if handover(number) >= end:
            return
        yield Shift(handover(number), handover(number + 1), (team.members[number % len(team.members)],))


def _events(team: Team, zone: tzinfo | None, start: float, end: float) -> list[Shift]:
    if not (team.rota and (path := team.rota.calendar)):
        return []
    try:
        status = path.stat()
    except OSError as error:
        raise UserError(_unreadable(path, error)) from None
    if status.st_size > MOST_CALENDAR_BYTES:
        raise UserError(f"{path} is over {MOST_CALENDAR_BYTES >> 20} MB. Export only the on-call calendar.")
    # Whole days, so that one reading serves all of a day's mail.
    days = int(start // DAY) - 1, int(start // DAY + (end - start) // DAY) + 3
    found = _read_events(path, (status.st_ctime_ns, status.st_size), team.members, zone, days)
    if isinstance(found, str):
        raise UserError(found)
    return found


@lru_cache(4096)
def _read_events(
    path: Path, version: object, members: tuple[str, ...], zone: tzinfo | None, days: tuple[int, int]
) -> list[Shift] | str:
    """A fault is returned, so that it is cached too."""
    import icalendar  # it takes 0.15 s and 9 MB
    import recurring_ical_events

    try:
        # A line may be folded within a character, so it is unfolded as bytes (RFC 5545, 3.1).
        lines = re.sub(rb"\r?\n[ \t]", b"", path.read_bytes()).splitlines()
        text = normalize("NFC", b"\n".join(map(bytes.rstrip, lines)).decode("utf-8-sig"))
        first, last = (date(1970, 1, 1) + timedelta(days=day) for day in days)
        calendar = icalendar.Calendar.from_ical(_without_distant_events(text, first, last))
        events = recurring_ical_events.of(calendar).between(first, last)
        return [_shift_of(each, members, zone) for each in events if each.get("STATUS", "").upper() != "CANCELLED"]
    except OSError as error:
        return _unreadable(path, error)
    except Exception as error:  # icalendar raises many kinds on a broken file
        cause = str(error).partition("\n")[0][:120]
        return f"{path} isn't a calendar that can be read ({cause}). Export it again as .ics, in UTF-8."


def _without_distant_events(text: str, first: date, last: date) -> str:
    """Parsing years of past shifts would take most of the time. Events with one UID revise each other, so all stay."""
    first_day, last_day = f"{first:%Y%m%d}", f"{last:%Y%m%d}"

    def is_distant(event: str) -> bool:
        days = _DAY.findall(event)
        is_single = days and event.endswith("END:VEVENT\n") and not _REACHES_FURTHER.search(event)
        return bool(is_single and (max(days) < first_day or min(days) > last_day))

    pieces = [(piece, tuple(_UID.findall(piece)[:1])) for piece in _EVENT_EDGE.split(text)]
    near = {uid for piece, uid in pieces if not is_distant(piece)}
    return "".join(piece for piece, uid in pieces if uid in near)


def _unreadable(path: Path, error: OSError) -> str:
    return f"{path}: can't read it ({error.strerror}). Check the path and its permissions."


def _shift_of(event: Any, members: tuple[str, ...], zone: tzinfo | None) -> Shift:
    def moment(value: date) -> float:
        exact = value if isinstance(value, datetime) else datetime.combine(value, time())
        return exact.replace(tzinfo=exact.tzinfo or zone).timestamp()

    title = str(event.get("SUMMARY", "")).lower()
    named = tuple(name for name in members if re.search(rf"(?<!\w){re.escape(name)}(?!\w)", title))
    said = {"_".join(phrase.split()) for phrase in any_phrase("away", "on_call").findall(title.replace("-", " "))}
    times = moment(event.start), moment(event.end)
    if not (named and said) or not said.isdisjoint(words_in_any_language("commands", "on_call")):
        return Shift(*times, named)
    # "Bob (Ann off)" and "Ann + Bob off" can't be told apart, so everyone is paged.
    return Shift(*times, (), named) if len(named) == 1 else Shift(*times, members)
