"""The alphabet that an SMS is written in (GSM-7, UCS-2 or ASCII), and how much room a text takes in it."""

from dataclasses import dataclass
from functools import cache

from anyascii import anyascii

from mailpager.text import gsm
from mailpager.text.languages import vocabulary


@dataclass(frozen=True, slots=True)
class Alphabet:
    language: str
    ucs2: bool = False
    ascii_only: bool = False

    def fold(self, text: str) -> str:
        """The text as one line that can be sent. Accents stay until `spell`, since the parser needs them."""
        return gsm.fold(text, keep_scripts=self.ucs2).replace("\n", " ")

    def spell(self, folded: str) -> str:
        if not self.ascii_only or folded.isascii():
            return folded
        return anyascii(folded.translate(_ascii_spellings(self.language)))

    def size(self, folded: str) -> int:
        return gsm.ucs2_units(folded) if self.ucs2 else gsm.septets(self.spell(folded))

    def room(self, parts: int) -> int:
        # A character of two septets can't straddle two parts, so each part but the last may fall one short.
        return gsm.capacity(parts, ucs2=self.ucs2) - (0 if self.ucs2 else parts - 1)


def capitalized(word: str) -> str:
    """The word with a capital, unless the GSM alphabet has only the small letter, as it has "à"."""
    capital = word[:1].upper()
    return word if gsm.is_gsm(word[:1]) and not gsm.is_gsm(capital) else capital + word[1:]


@cache
def _ascii_spellings(language: str) -> dict[int, str]:
    return str.maketrans(vocabulary(language, "wording")["ascii"])
