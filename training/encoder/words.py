"""The task of saying which words an SMS should show. It only shapes the states that the decoder reads."""

import random
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy, smooth_l1_loss

from mailpager.compose.search.reading import word_tokens
from mailpager.encoder.tokens import Tokenizer
from training.encoder.network import Item
from training.sms.examples import LineExample, MailExample

_RANK = 6
# The columns of a word's row. For the first two, the mean over a line counts.
SHOWN = 0  # a good SMS shows some of the line
MAIN_POINT = 1  # against the mail's other lines
KEPT = 2  # the best SMS keeps the word, if it shows the line
NEEDED = 3  # the word is part of a fact that the reader needs
USEFUL, USEFUL_GAP = 4, 5  # not odds: what it adds to an SMS's rating to show the word, and to leave off before it
GAP_OPENS, GAP_CLOSES = 6, 7  # a gap that opens or closes with the word leaves broken text
AS_FIRST, AS_LAST = slice(8, 8 + _RANK), slice(8 + _RANK, 8 + 2 * _RANK)  # their product says how well two ends match
HEADS = tuple(f"word {column}" for column in range(AS_LAST.stop))

# How much one answer of each kind counts.
WORD, LINE, MAIN, GAP, GOOD_GAP, RATING = 0.08, 0.4, 1.2, 0.3, 0.1, 0.25
FACT_SHARE = 0.5  # of a line's answer comes from the labelled facts, and the rest from the best SMS
FALSE_GAP_COUNT = 2.0  # a gap that makes the text false is worse than one that breaks its grammar
RATING_SCALE = 0.1  # an SMS sums over many words

Read = list[tuple[LineExample, slice]]


class Words:
    name, outputs, prior = "words", HEADS, 0.0

    def __init__(self, mails: Sequence[MailExample], tokenizer: Tokenizer) -> None:
        self._items = []
        for mail in mails:
            is_whole = mail.has_facts or mail.best or mail.rated  # else only some gaps were judged
            if item := item_of(mail, [each for each in mail.lines if is_whole or each.gaps], tokenizer):
                self._items += [item] * (
                    1 + bool(mail.rated)
                )  # few mails are rated, and only those name their main point

    def items(self, chance: random.Random) -> Iterator[Item]:
        return iter(self._items)


def item_of(mail: MailExample, lines: Sequence[LineExample], tokenizer: Tokenizer) -> Item | None:
    tokens, rows = word_tokens(tokenizer, [each.line for each in lines])
    read = [(each, rows[each.line.number]) for each in lines if each.line.number in rows]
    return Item(Words.name, tokens, partial(_loss, mail, tokens.spans, read)) if read else None


def _loss(mail: MailExample, spans: list[slice], read: Read, outputs: Tensor) -> Tensor:
    words = means_of(outputs, spans)
    lines = means_of(words, [rows for _, rows in read])
    loss = _loss_by_word(mail, read, words) + _loss_by_line(mail, read, lines) + _loss_by_gap(read, words)
    return loss + _loss_by_rating(mail, read, words) if mail.rated else loss


def means_of(rows: Tensor, spans: Sequence[slice]) -> Tensor:
    starts, stops = torch.tensor([(span.start, span.stop) for span in spans]).T
    sums = torch.cat([torch.zeros_like(rows[:1]), rows.cumsum(0)])
    return (sums[stops] - sums[starts]) / (stops - starts)[:, None]


def _places(rows: slice) -> range:
    return range(rows.stop - rows.start)


def _answered(odds: Tensor, answers: Sequence[tuple[float, float]]) -> Tensor:
    """Each answer is the truth, and how much it counts."""
    truth, weight = torch.tensor(answers, dtype=torch.float).reshape(-1, 2).T
    return binary_cross_entropy_with_logits(odds, truth, weight, reduction="sum")


def _loss_by_word(mail: MailExample, read: Read, words: Tensor) -> Tensor:
    places = [(each, place) for each, rows in read for place in _places(rows)]
    kept = [(place in each.shown, WORD * bool(each.shown)) for each, place in places]
    needed = [(bool(each.needed[place]), WORD * mail.has_facts * (each.needed[place] or 1)) for each, place in places]
    return _answered(words[:, KEPT], kept) + _answered(words[:, NEEDED], needed)


def _loss_by_line(mail: MailExample, read: Read, lines: Tensor) -> Tensor:
    by_facts, by_best = FACT_SHARE * mail.has_facts, (1 - FACT_SHARE) * bool(mail.labelled.best)
    facts = [(each.relevant, LINE * by_facts * (not each.line.is_subject)) for each, _ in read]
    best = [(bool(each.shown), LINE * by_best * (not each.line.is_subject)) for each, _ in read]
    loss = _answered(lines[:, SHOWN], facts) + _answered(lines[:, SHOWN], best)
    numbers = [each.line.number for each, _ in read]
    if mail.main_point not in numbers:
        return loss
    return loss + MAIN * cross_entropy(main_odds(lines), torch.tensor(numbers.index(mail.main_point)))


def _loss_by_gap(read: Read, words: Tensor) -> Tensor:
    firsts, lasts, answers = [], [], []
    for each, rows in read:
        gaps = [
            (a, b, verdict in "bf", GAP * (FALSE_GAP_COUNT if verdict == "f" else 1)) for a, b, verdict in each.gaps
        ]
        gaps += [(a, b, False, GOOD_GAP) for a, b in gaps_of(each.shown, len(each.line.words))]
        for start, end, is_broken, weight in gaps:
            if start < end <= len(_places(rows)):
                firsts.append(rows.start + start)
                lasts.append(rows.start + end - 1)
                answers.append((is_broken, weight))
    return _answered(broken_odds(words[firsts], words[lasts]), answers)


def _loss_by_rating(mail: MailExample, read: Read, words: Tensor) -> Tensor:
    """Ratings compare only within one mail, so both sides lose their mean."""
    shown, opens = torch.zeros(2, len(mail.rated), len(words))
    for number, (_, places) in enumerate(mail.rated):
        for each, rows in read:
            own, count = places.get(each.line.number, []), len(_places(rows))
            shown[number, [rows.start + place for place in own if place < count]] = 1
            opens[number, [rows.start + start for start, _ in gaps_of(own, count)]] = 1
    guessed = RATING_SCALE * (shown @ words[:, USEFUL] + opens @ words[:, USEFUL_GAP])
    rated = torch.tensor([float(sms.useful) for sms, _ in mail.rated])
    return RATING * smooth_l1_loss(guessed - guessed.mean(), rated - rated.mean(), reduction="sum")


def broken_odds(first: Tensor, last: Tensor) -> Tensor:
    """That a gap leaves broken text, given the rows of its first and last word. It also takes arrays of rows."""
    return first[..., GAP_OPENS] + last[..., GAP_CLOSES] + (first[..., AS_FIRST] * last[..., AS_LAST]).sum(-1)


def main_odds(lines: Tensor) -> Tensor:
    """That each line is the main point, given their mean rows. Far more mail teaches the first part than the second."""
    return lines[:, SHOWN] + lines[:, MAIN_POINT]


def gaps_of(shown: Sequence[int], count: int) -> list[tuple[int, int]]:
    """The start and end of each gap in a line of so many words, if any is shown."""
    bounds = [-1, *(place for place in shown if place < count), count]
    return [(before + 1, after) for before, after in pairwise(bounds) if after > before + 1 and len(bounds) > 2]
