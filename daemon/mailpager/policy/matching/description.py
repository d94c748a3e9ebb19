"""A description is what one mail says, in a form that is small enough to store and quick to compare."""

import json
import re
from collections.abc import Container, Iterable
from dataclasses import asdict, dataclass
from functools import cached_property, lru_cache
from hashlib import blake2b
from itertools import accumulate

from mailpager.mail.model import Kind, Mail, Passage
from mailpager.policy.matching.readings import Reading, sort_numbers
from mailpager.policy.matching.status import ENDS_ANY, GRADES, MILD, AlertLine, Status, status_of_mail
from mailpager.policy.matching.tokens import IDENTIFIER, Sort, Token, table, tokens_of, words
from mailpager.topics.lists.features import lists_new_fault
from mailpager.topics.verdict import Verdict

# Under these topics a time is the news: a flight's departure, or a meeting's start.
CALENDAR_TOPICS = {"appointments", "deadlines", "travel"}
MOST_READ = 4000  # characters. The rest of a mail is only compared letter by letter.
MOST_READINGS = 12
MOST_PARSED = 2000  # stored descriptions stay parsed, since each mail is compared with the same alerts and marks
# How many bytes of each part are stored. A hash stands for the rest.
HEADLINE_SIZE, ITEMS_SIZE, LINES_SIZE = 150, 250, 800
# In a stored line, these open the words that are no names.
FAULT, GOOD, VERB, NUMBER = "~!", "~+", "~?", "~#"

_SECONDS = re.compile(r"\d:\d\d:\d\d")  # only machines give them, and only for when something happened
_CLOCK = re.compile(r"\d:\d\d")
_PLURAL_OR_QUERY = re.compile(r"(?<=[a-z]{4})s$|\?.*")
_KEY_END = re.compile(r"[:=(]")


@dataclass(frozen=True)
class Description:
    key: str  # a hash of what it is about, which is equal for repeats
    is_fault: bool
    is_all_clear: bool  # it may tell that something is over
    is_only_all_clear: bool  # it can be nothing else
    wording: str  # a hash of all its text but times, ages, counters and readings
    attachments: str  # a hash
    clear: str  # the kind of its good news, unless that is surely only partial
    faults: tuple[str, ...]  # the kinds of fault that go on, and the grade
    items: tuple[str, ...]  # "host=db1" or "zone#=3", for what surely names its subject
    subject: str  # its names and states, as far as the state
    detail: str  # those in the rest of the subject
    telling: str  # those in the line of the body that tells the state, if the subject doesn't
    lines: tuple[str, ...]  # those in each line of the body
    readings: tuple[Reading, ...]

    def to_json(self) -> str:
        return json.dumps(asdict(self), separators=(",", ":"), ensure_ascii=False)

    @staticmethod
    @lru_cache(MOST_PARSED)
    def from_json(text: str) -> "Description":
        values = json.loads(text)
        values["readings"] = [Reading(*each) for each in values["readings"]]
        values |= {name: tuple(value) for name, value in values.items() if isinstance(value, list)}
        return Description(**values)

    @cached_property
    def named(self) -> dict[str, set[str]]:
        """The items by kind."""
        kinds: dict[str, set[str]] = {}
        for kind, _, name in (item.partition("=") for item in self.items):
            kinds.setdefault(kind, set()).add(name)
        return kinds

    @property
    def outline(self) -> tuple[str, ...]:
        return (self.subject, self.detail, *self.lines)

    @cached_property
    def headline_words(self) -> frozenset[str]:
        return frozenset(f"{self.subject} {self.telling}".split())

    @cached_property
    def words(self) -> frozenset[str]:
        return self.headline_words.union(self.detail.split(), *map(str.split, self.lines))


def describe(mail: Mail, verdict: Verdict) -> Description:
    subject, body, unread = _lines_of(mail)
    status, telling = status_of_mail(subject, body)
    if status.clear and lists_new_fault(mail):  # told as an all-clear, the new fault would open no alert
        status, telling = Status(faults=status.faults | {"problem"}), None
    headline = subject.tokens + (telling.tokens if telling else [])
    about = {token.text for token in headline if token.sort is not Sort.FILLER} | status.faults
    if status.faults <= MILD:  # "Alarm" may be about any reading
        about.update(word for word, kind in table("side_readings").items() if kind != "speed")
    lines, readings = [], []
    for line in [subject, *body]:
        tokens, found = sort_numbers(line.tokens, about)
        lines.append(AlertLine(tokens, line.key))
        readings += found

    topics = set(verdict.topics)
    is_incident = verdict.emergency or "incidents" in topics
    # Against the verdict, good news must be plain and stand where a status is expected.
    is_prominent = not telling or telling.key or telling is body[0]
    is_plain = is_prominent and (status.clear in ENDS_ANY or (status.clear == "up" and not telling))
    is_good_news = status.clear and not status.faults and (is_plain or not is_incident)
    signs = status.faults if is_prominent else status.faults - {"symptom"}  # prose is full of words like "behind"
    has_symptom = bool(signs or readings) and not (topics and topics <= CALENDAR_TOPICS)
    is_fault = not is_good_news and (is_incident or has_symptom)
    is_planned = any(token.text in words("future") for token in subject.tokens)
    times_are_news = bool(topics & CALENDAR_TOPICS) or is_planned or not (is_incident or status.faults)

    told = lines[1 + body.index(telling)].tokens if telling and telling.key not in words("state_fields") else []
    head, detail, told_head = (
        " ".join(_shortened(_outline(part, is_headline=True).split(), HEADLINE_SIZE))
        for part in (*_without_detail(lines[0].tokens), _without_detail(told)[0])
    )
    items = _items(lines, mail.sender_name) | ({f"unread={len(unread)}"} if unread else set())
    if not is_fault and not status.clear:
        planned = (token.text for line in lines for token in line.tokens if token.sort is Sort.WHEN)
        items |= {f"when={text}" for text in planned if not _SECONDS.search(text)}
    graded = (token.kind for line in body if line.key in words("grade_fields") for token in line.tokens)
    known = status.faults - GRADES - {"symptom"} | {"alarm", "problem"}
    worded = lines if is_fault else [subject, *body]
    texts = (_wording(line.tokens, times_are_news, known if at else ()) for at, line in enumerate(worded))
    return Description(
        key=_hash(*(word for word in f"{head} {told_head}".split() if word[0] != "~"), *sorted(items)),
        is_fault=is_fault,
        is_all_clear=bool(status.clear) and (status.clear == "ended" or status.faults <= MILD),
        is_only_all_clear=status.label in words("labels") and not status.faults,
        # Readings that aren't stored stay in the wording, so that a change in them still shows.
        wording=_hash(
            mail.sender_name, *filter(None, texts), *unread, f"{sorted(status.faults)}{readings[MOST_READINGS:]}"
        ),
        attachments=_hash(*map(str, mail.attachments)),
        clear="" if status.is_partial or (unread and status.clear == "success") else status.clear or status.may_clear,
        faults=tuple(sorted(status.faults if status.clear else status.faults | GRADES.intersection(graded))),
        items=_shortened(sorted(items), ITEMS_SIZE),
        subject=head,
        detail=detail,
        telling=told_head,
        lines=_shortened((_outline(line.tokens) for line in lines[1:] if _may_name(line)), LINES_SIZE),
        readings=tuple(readings[:MOST_READINGS]) if is_fault else (),
    )


def _lines_of(mail: Mail) -> tuple[AlertLine, list[AlertLine], list[str]]:
    """The subject, the lines of the body that are read, and the text of the others."""
    passages = [*mail.passages, Passage(mail.signature)]
    read = sum(size <= MOST_READ for size in accumulate(len(passage.text) for passage in passages))
    body: list[AlertLine] = []
    for passage in passages[:read]:
        key = _KEY_END.split(passage.text, 1)[0].strip().lower() if passage.kind is Kind.FIELD else ""
        tokens = tokens_of(passage.text, mail.language)
        # A heading such as "This alert was cleared:" belongs to the next line.
        heading = body[-1].tokens if body else []
        is_heading = heading and heading[-1].text == ":" and any(token.kind for token in heading)
        if is_heading and all(token.sort is not Sort.NAME for token in heading):
            body[-1] = AlertLine(heading + tokens)
        elif tokens:
            body.append(AlertLine(tokens, key))
    return AlertLine(tokens_of(mail.subject, mail.language)), body, [passage.text for passage in passages[read:]]


def _wording(tokens: list[Token], times_are_news: bool, known: Container[str]) -> str:
    """The words that a reminder keeps. It may add a line such as "It has been down for an hour"."""
    times = [token.text for token in tokens if token.sort is Sort.WHEN]
    is_planned = times and any(token.text in words("future") for token in tokens)
    is_span = len(_CLOCK.findall(" ".join(times))) > 1  # "from 8:00 to 9:00" tells more than when it was sent
    keeps_times = is_planned or ((times_are_news or is_span) and not any(map(_SECONDS.search, times)))
    idle = words("idle") | words("ages") | words("counters") if Token(Sort.NOISE, "") in tokens else words("idle")
    kept = [token for token in tokens if token.text not in idle and token.text not in "-,:=()[]|!#."]
    kept = kept if keeps_times or not times else [token for token in kept if token.sort is not Sort.WHEN]
    return "" if all(token.kind in known for token in kept) else " ".join([token.text for token in kept])


def _without_detail(tokens: list[Token]) -> tuple[list[Token], list[Token]]:
    """Parts "[shop] [Down] timeout" or "Ping failed (timeout)" after the state, since the rest only says how."""
    is_named = follows_state = False
    for at, token in enumerate(tokens):
        is_named = is_named or (token.sort is Sort.NAME and token.text not in words("items"))
        if token.sort is not Sort.FILLER and token.sort is not Sort.MARK:
            follows_state = token.sort in (Sort.FAULT, Sort.GOOD) and token.kind not in {*MILD, "problem"}
        if is_named and follows_state and token.sort is Sort.MARK and token.text in ",(]:-":
            return tokens[:at], tokens[at:]
    return tokens, []


def _may_name(line: AlertLine) -> bool:
    """Whether it is no field such as "Message ID: X12" or "Files: 12", which only one of two mails may have."""
    key = line.key.split()
    is_code = key[-1:] in (["id"], ["code"]) and set(key) <= words("notices") | words("codes") | {"id"}
    is_count = key and line.tokens[-1].sort in (Sort.NUMBER, Sort.WHEN, Sort.NOISE) and len(line.tokens) <= len(key) + 3
    return not is_code and not is_count


def _outline(tokens: list[Token], is_headline: bool = False) -> str:
    """The words that name something or tell a state."""
    outline = []
    for sort, text, kind in tokens:
        if sort is Sort.NAME:
            outline.append(_PLURAL_OR_QUERY.sub("", text).replace(" ", ""))
        elif sort is Sort.READING and text == "degrees":
            outline.append(f"{VERB}temperature")
        elif sort is Sort.NUMBER and is_headline:
            outline.append(NUMBER + text.replace(" ", ""))
        elif sort is Sort.FAULT:
            outline.append(FAULT + (text if kind == "symptom" else kind))
        elif sort is Sort.GOOD or sort is Sort.VERB:
            outline.append(GOOD if kind else VERB + text)
    return " ".join(outline)


def _items(lines: list[AlertLine], sender: str) -> set[str]:
    fields = [("sender", tokens_of(sender, "en"))]
    items = set()
    for line in lines:
        if line.key.removesuffix(" name").removesuffix(" id") in words("naming_fields"):
            fields.append((line.key, line.tokens[len(line.key.split()) :]))
        # "Switched to feed B" is undone by "switched to feed A".
        items |= {
            token.text.replace("#", "#=")
            for at, token in enumerate(line.tokens)
            if token.kind == "item" and line.tokens[at - 2].text not in words("destinations")
        }
    for kind, tokens in fields:
        name = [token.text for token in tokens if token.sort in (Sort.NAME, Sort.NUMBER, Sort.VERB)]
        if name := name or [token.text for token in tokens if token.sort is Sort.FILLER]:  # "Job: report"
            items.add(f"{kind}={' '.join(name)}")
    return items


def _shortened(entries: Iterable[str], size: int) -> tuple[str, ...]:
    """As many entries as fit, each once, and a hash of the identifiers in the others."""
    unique = list(filter(None, dict.fromkeys(entries)))
    fit = sum(end <= size for end in accumulate(len(entry.encode(errors="replace")) + 3 for entry in unique))
    rest = sorted(word for word in set(" ".join(unique[fit:]).split()) if IDENTIFIER.search(word))
    return (*unique[:fit], f"more={_hash(*rest)}") if rest else tuple(unique[:fit])


def _hash(*texts: str) -> str:
    return blake2b("\n".join(texts).encode(errors="replace"), digest_size=8).hexdigest()
