"""The encoder reads the lines of a mail. Of a long one, it reads the opening and the most important lines."""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from mailpager.compose.preparation.alphabet import Alphabet
from mailpager.compose.preparation.lines import OPENING, Line, Text
from mailpager.compose.search.wishes import is_essential
from mailpager.encoder.runtime import Encoder, Floats
from mailpager.encoder.tokens import Tokenizer, Tokens

_MOST_TOKENS, _MOST_TOKENS_A_LINE = 400, 160


class WordTokens(NamedTuple):
    tokens: Tokens  # with a span for each word
    rows: dict[int, slice]  # of each line that is read, by its number. A long line lacks its last words.


def read_words(encoder: Encoder, lines: Sequence[Line], alphabet: Alphabet) -> tuple[Text, Floats, Floats]:
    """The subject and the lines read, with each word's mean state and the embedding of its first token."""
    tokens, rows = read = word_tokens(encoder.tokenizer, lines)
    text = Text([line for line in lines if line.is_subject or line.number in rows], alphabet)
    # The end of a long line isn't read, but stays in the text, since it may hold a negation.
    found = encoder.means(tokens), encoder.embeddings([tokens.ids[span.start] for span in tokens.spans])
    means, embeddings = np.zeros((2, len(text.words), found[0].shape[1]), np.float32)
    places = places_read(text, read)
    means[places], embeddings[places] = found
    return text, means, embeddings


def places_read(text: Text, read: WordTokens) -> list[int]:
    return [text.starts[number] + n for number, rows in read.rows.items() for n in range(rows.stop - rows.start)]


def word_tokens(tokenizer: Tokenizer, lines: Sequence[Line]) -> WordTokens:
    read: dict[int, list[list[int]]] = {}
    left = _MOST_TOKENS

    def rank(line: Line) -> tuple[bool, bool, float]:
        return not (line.is_subject or is_essential(line, lines[0])), line.number >= OPENING, -line.rating.score

    for line in sorted(lines, key=rank):
        words = [tokenizer.pieces(word.before + word.text + word.after) for word in line.words[:_MOST_TOKENS_A_LINE]]
        sizes = [size for size in accumulate(map(len, words)) if size <= _MOST_TOKENS_A_LINE]
        if sizes and (left := left - sizes[-1] - 1) < 0:
            break
        if sizes:
            read[line.number] = words[: len(sizes)]
    ids, ends, rows = [tokenizer.start], list[int](), {}
    for number, words in sorted(read.items()):
        rows[number] = slice(len(ends), len(ends) + len(words))
        words[-1].append(tokenizer.end)
        for pieces in words:
            ids += pieces
            ends.append(len(ids))
    return WordTokens(Tokens(tuple(ids), tuple(ends)), rows)
