"""Words and phrases from `languages/*/reading.toml`, and how they are found in a text.

All shipped languages apply at once, whatever is configured: an English reply often comes from a German Outlook.
"""

import re
from collections.abc import Iterable

from mailpager.text.languages import shipped_languages, vocabulary
from mailpager.text.status import FAULT_KINDS, status_words

LINK = re.compile(r"(?:https?://|www\.|mailto:)\S+")
LINK_OR_ADDRESS = re.compile(rf"{LINK.pattern}|(?<!\S)[^\s@]++@\S+|(?<!\S)[a-z0-9-]++\.[a-z]{{2,7}}(?!\S)")
WORD = re.compile(r"[^\W_]+")
ADDRESS = re.compile(r"\w@\w")
# A mailer writes the year, and people rarely do. It may be in Arabic or Persian digits, or the Thai or Persian era.
YEAR = re.compile(
    r"(?<![\dA-Za-z])(?:(?:19|20|٢٠|۲۰|۱۴)\d\d|25[67]\d|\d\d?[./]\d\d?[./]\d\d|(?:\d\d?-\w{1,9}\.?|[^\W\d]{3,9}-\d\d?)-\d\d)"
    r"(?![\dA-Za-z])"
)
CLOCK = re.compile(r"(?<![\d./])\d\d?(?::\d\d|[.h]\d\d(?![\d.]))")
_WORD_OR_COPYRIGHT = re.compile(rf"{WORD.pattern}|©")


def listed(section: str, key: str) -> frozenset[str]:
    sections = (vocabulary(language, "reading").get(section, {}) for language in shipped_languages())
    return frozenset(entry for entries in sections for entry in entries.get(key, []))


def any_of(entries: Iterable[str]) -> str:
    """A pattern for any entry, in any letter case. The longest is tried first."""
    entries = sorted(entries, key=lambda entry: (-len(entry), entry))
    return f"(?i:{'|'.join(map(re.escape, entries))})"


FUNCTION_WORDS = listed("words", "function")
SENTENCE_OPENERS = FUNCTION_WORDS | listed("words", "openers")
ALWAYS_CAPITAL = listed("words", "always_capital")
JOINING_WORDS = listed("words", "joining")
TITLES = listed("sentences", "titles")
_STATUS_GROUPS = " ".join([*FAULT_KINDS.values(), "negation.plain good.ended"])
_STATUS_WORDS = frozenset(entry for language in shipped_languages() for entry in status_words(language, _STATUS_GROUPS))
_STATUS_STARTS = tuple(entry[:-1] for entry in _STATUS_WORDS if entry.endswith("*"))
_STATUS_ENDS = tuple(entry[1:] for entry in _STATUS_WORDS if entry.startswith("*"))


def words_of(text: str) -> list[str]:
    return _WORD_OR_COPYRIGHT.findall(text.lower())


def is_status(word: str) -> bool:
    """Whether the word says that something is or was wrong, as `Outage`, `No` and `Resolved` do."""
    word = word.lower()
    return word in _STATUS_WORDS or word.startswith(_STATUS_STARTS) or word.endswith(_STATUS_ENDS)


def is_wordy(text: str, least: int) -> bool:
    """Whether the text has at least this many function words. Prose has them, and a program's output doesn't."""
    return sum(word in FUNCTION_WORDS for word in text.lower().split()) >= least


class PhraseFinder:
    """Finds phrases among words. In a phrase, `*` stands for any words, and a leading `^` for the start."""

    def __init__(self, phrases: frozenset[str]) -> None:
        # Each is filed under its longest word, so that few are ever tried.
        self._by_word: dict[str, list[list[str]]] = {}
        for phrase in phrases:
            pieces = [f" {' '.join(words_of(piece))} " for piece in phrase.split("*")]
            if phrase.startswith("^"):
                pieces[0] = "^" + pieces[0]
            self._by_word.setdefault(max(words_of(phrase), key=len), []).append(pieces)
        self.words = frozenset(word for phrase in phrases for word in words_of(phrase))

    def found_in(self, words: list[str]) -> bool:
        if not (keys := self._by_word.keys() & words):
            return False
        text = f"^ {' '.join(words)} "
        return any(_in_order(pieces, text) for key in keys for pieces in self._by_word[key])


def _in_order(pieces: Iterable[str], text: str) -> bool:
    at = 0
    for piece in pieces:
        if (at := text.find(piece, at)) < 0:
            return False
        at += len(piece) - 1
    return True
