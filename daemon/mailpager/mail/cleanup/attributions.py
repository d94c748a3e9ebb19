"""Attributions: recognises the line above a quote, such as `On DATE, NAME wrote:`, in any language."""

import re

from mailpager.mail.words import ADDRESS, CLOCK, FUNCTION_WORDS, WORD, YEAR, any_of, is_status
from mailpager.text.languages import written_by_mailers

_SPACED_LETTER = "[A-Za-zÀ-\u06ff]"  # from Latin to Arabic; East Asian scripts put no space around a word
_WROTE = re.compile(rf"(?<!{_SPACED_LETTER}){any_of(written_by_mailers('wrote'))}(?!{_SPACED_LETTER})")
_QUOTING = re.compile(rf"{any_of(written_by_mailers('quoting'))} ")
_OPENING = re.compile(rf"[-\s]*+{any_of(written_by_mailers('attribution_openers'))} .{{0,25}}\d")
_LATE_OPENING = re.compile(rf"(?:(?P<stop>[.!?] ?)|(?<=[^\s-])(?:-{{2,9}} ?| ))(?=[A-Z])(?={_OPENING.pattern})")
_OWN_WORDS = written_by_mailers("attribution_words")
_PROSE_WORDS = FUNCTION_WORDS - _OWN_WORDS
_FINAL_ADDRESS = re.compile(r"[ \"][<(]{1,2} ?[^\s<>@]++@[^\s<>()]++ ?[>)]{1,2}$|, [^\s<>@]++@\S++$")
_NAME_AFTER_TIME = re.compile(r"\d:\d\d(?: [AP]M)?, [^\d:]++$")
_FINAL_ZONE = re.compile(r"\d:\d\d:\d\d [+-]\d{4}\S*+(?: \S++)?$")
_SENTENCE_END = re.compile(r" [a-z]{2,}+[.!?] [A-Z]")
_LAST_FIGURE = re.compile(r".*[\d@]\S*")
_COLONS = (":", "：")
_MOST_LENGTH = 300
_MOST_LINES = 3
_DATE_END = len("30. September 2027")


def attribution_at(lines: list[str], at: int) -> tuple[str, int]:
    """The attribution that starts at this line, or nothing, and where it ends. Mailers wrap it."""
    text, end = lines[at].strip(), at + 1
    while not is_attribution(text):
        if end == min(len(lines), at + _MOST_LINES) or not _goes_on(text, lines[end].strip()):
            return "", at
        text, end = f"{text} {lines[end].strip()}", end + 1
    return text, end


def _goes_on(text: str, line: str) -> bool:
    """Whether the line may be more of an attribution that opens with the text."""
    if not line or len(text) > _MOST_LENGTH:
        return False
    is_dated = bool(YEAR.search(text))
    if not is_dated and line.endswith(_COLONS) and YEAR.search(line[:_DATE_END]) and _WROTE.search(text):
        return not _has_prose_words(text) and not _WROTE.search(line)  # it was wrapped inside its date
    if not (is_dated or "@" in text or text.endswith("<")):
        is_rest = line[0] == "<" or (line.endswith(_COLONS) and _WROTE.fullmatch(line[:-1].rstrip()))
        return bool(is_rest and _OPENING.match(text)) and not _has_prose_words(text)
    if text.rfind("<") > text.rfind(">") or _WROTE.fullmatch(line.rstrip(":： ")):
        return True
    opens_anew = _OPENING.match(line) and not (text[-1] == "," and CLOCK.search(line) and not YEAR.search(line))
    if opens_anew or (is_attribution(line) and (YEAR.search(line) or _is_prose(text))):
        return False
    if text[-1] in ".!?" and not (line[0] in "<(" or line[0].isdigit() or line[0].islower()):
        return False  # not the stop of `Jan.`
    return line[0] == "<" or bool(_WROTE.search(text) or (is_dated and _OPENING.match(text)))


def is_attribution(line: str) -> bool:
    if len(line) > _MOST_LENGTH or not line.rstrip().endswith((*_COLONS, "--")):
        return False
    text = line.strip("-:： ")
    is_dated, has_address = bool(YEAR.search(text)), bool(ADDRESS.search(text))
    if verb := _WROTE.search(text):
        return verb.end() == len(text) or is_dated or has_address or bool(_OPENING.match(text))
    # A date, a time and an address are an attribution in any language.
    return bool(_QUOTING.match(text) or (is_dated and has_address and CLOCK.search(text)))


def lacks_only_its_colon(line: str) -> bool:
    """Whether the line is `On DATE TIME NAME <ADDRESS> wrote`."""
    opening, _, verb = line.rstrip().rpartition("> ")
    ends_in_verb = bool(opening and _WROTE.fullmatch(verb))
    return ends_in_verb and is_loose_attribution(line) and is_from_a_mailer(line, in_new_mail=True)


def is_date_above_writer(date: str, writer: str) -> bool:
    """Whether the lines are an attribution that gives the old mail's `Date` field a line of its own."""
    if not (is_attribution(f"{date} {writer}") and _FINAL_ZONE.search(date.rstrip())) or YEAR.search(writer):
        return False
    return not (_is_prose(date) or _has_prose_words(writer) or any(map(is_status, WORD.findall(date))))


def is_loose_attribution(line: str) -> bool:
    """Whether the line is an attribution that lacks its colon or a known verb, given that a quote follows."""
    text = line.strip().rstrip(":：. ")
    if len(text) > _MOST_LENGTH or not YEAR.search(text) or _has_prose_words(text):
        return False
    ends_in_verb = any(verb.end() == len(text) for verb in _WROTE.finditer(text))
    if not (text[0].isdigit() or _OPENING.match(text)):
        return bool(ends_in_verb and CLOCK.search(text)) and not _is_prose(text)
    ends_in_name = line.rstrip().endswith(_COLONS) and _NAME_AFTER_TIME.search(text)
    return bool(ends_in_verb or ends_in_name or _FINAL_ADDRESS.search(text))


def says_more(attribution: str) -> bool:
    """Whether it is a sentence of the sender's own, such as `The pump is down again, as Bo wrote:`."""
    if YEAR.search(attribution) and CLOCK.search(attribution):
        return False
    if _SENTENCE_END.search(attribution):
        return True
    words = _WROTE.sub("", attribution).replace(",", " ").split()
    return sum(word in _PROSE_WORDS for word in words) > 1 or any(word.islower() and is_status(word) for word in words)


def is_from_a_mailer(attribution: str, in_new_mail: bool) -> bool:
    """Whether a mailer wrote the attribution. `On Monday the vendor wrote:` may be the sender's own words."""
    text = attribution.strip("-:： ")
    is_dated, has_address = bool(YEAR.search(text)), bool(ADDRESS.search(text))
    if not _WROTE.search(text):  # a log's line has a date and an address too
        is_bare = is_dated and _FINAL_ADDRESS.search(text) and ": " not in text and not _has_prose_words(text)
        return bool(is_bare) and not in_new_mail
    is_complete = is_dated and has_address and bool(CLOCK.search(text))
    if in_new_mail or is_complete:
        return is_complete
    if has_address:
        return not _has_prose_words(text)
    return attribution.startswith("--") or (is_dated and not _is_prose(text))


def _has_prose_words(text: str) -> bool:
    return not _PROSE_WORDS.isdisjoint(_WROTE.sub("", text).split())


def _is_prose(text: str) -> bool:
    """Whether the text has a function word, or in any language a lower-case word where the name should be."""
    ending = WORD.findall(_WROTE.sub("", _LAST_FIGURE.sub("", text, count=1)))
    return _has_prose_words(text) or any(word.islower() and word not in _OWN_WORDS for word in ending)


def runs_into_history(line: str) -> bool:
    """Whether the line is an attribution with the old text after it, as Yahoo writes it."""
    attribution, colon, history = line[:_MOST_LENGTH].strip().partition(": ")
    opens = history and _OPENING.match(attribution)
    return bool(opens) and is_attribution(attribution + colon) and is_from_a_mailer(attribution, in_new_mail=True)


def with_attribution_apart(line: str) -> list[str]:
    """The line, split in two where a phone put the attribution right after the answer."""
    found = _LATE_OPENING.search(line) if line.endswith(":") else None
    if found and is_attribution(rest := line[found.end() :]) and (found["stop"] or YEAR.search(rest)):
        return [line[: found.end()].rstrip("- "), rest]
    return [line]
