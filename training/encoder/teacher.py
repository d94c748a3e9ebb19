"""The teacher is a larger English model. It learns the labels, and answers for the unlabelled mail."""

import random
from collections.abc import Iterator, Sequence
from functools import partial

import torch
from torch import Tensor
from transformers import AutoTokenizer

from mailpager.encoder.tokens import Tokenizer, Tokens
from mailpager.mail.model import Mail
from mailpager.topics.lists.meanings import NAMES, texts_of
from training.corpus import MEANINGS, PEOPLES_TOPICS
from training.encoder.meanings import BYSTANDER_WEIGHT, PASSAGE_WEIGHT, Meanings, loss_of, odds_of
from training.encoder.network import Item, Network, fine_tune
from training.examples import Example

BASE, LEARNING_RATE, EPOCHS = "FacebookAI/roberta-base", 5e-5, 2
# Most mail is plainly about nothing, and teaches little. Only a share of it is shown in each epoch.
PLAIN_ODDS, PLAIN_SHOWN = -5.0, 0.3
_TAUGHT = [NAMES.index(MEANINGS[topic]) for topic in PEOPLES_TOPICS]


def teachers_answers(examples: Sequence[Example], mails: Sequence[Mail]) -> list[Tensor]:
    """For each mail the log odds, with a row for the mail and one for each passage."""
    english = [one for one in examples if one.labelled.language == "en" and not one.labelled.machine]
    tasks = [Meanings(english, _tokenizer(), repeats={})]
    network = Network(BASE, tasks)
    fine_tune(network, tasks, EPOCHS, LEARNING_RATE)
    return answers_of(network, mails)


@torch.no_grad()
def answers_of(network: Network, mails: Sequence[Mail]) -> list[Tensor]:
    sequences = map(_tokenizer().tokens, map(texts_of, mails))
    return [odds_of(tokens, network([Item(Meanings.name, tokens, torch.sum)])[0][0]) for tokens in sequences]


class Taught:
    """The task of giving the teacher's answers. It shares the heads of `Meanings`."""

    name, outputs, prior = Meanings.name, Meanings.outputs, Meanings.prior

    def __init__(self, mails: Sequence[Mail], answers: Sequence[Tensor], tokenizer: Tokenizer) -> None:
        self._items = [
            (_item(tokenizer.tokens(texts_of(mail)), odds), odds[0, _TAUGHT].max() < PLAIN_ODDS)
            for mail, odds in zip(mails, answers, strict=True)
        ]

    def items(self, chance: random.Random) -> Iterator[Item]:
        return (item for item, is_plain in self._items if not is_plain or chance.random() < PLAIN_SHOWN)


def _item(tokens: Tokens, odds: Tensor) -> Item:
    truth, weight = torch.zeros(2, len(tokens.ends), len(NAMES))
    read = min(len(truth), len(odds))  # the two models' tokens differ, and so may the passages that found room
    truth[:read, _TAUGHT] = odds[:read, _TAUGHT].sigmoid()
    weight[0], weight[0, _TAUGHT], weight[1:read, _TAUGHT] = BYSTANDER_WEIGHT, 1.0, PASSAGE_WEIGHT
    return Item(Meanings.name, tokens, partial(loss_of, tokens, truth, weight))


def _tokenizer() -> Tokenizer:
    pieces = AutoTokenizer.from_pretrained(BASE)

    def encode(text: str) -> list[int]:
        return pieces.encode(f" {text}", add_special_tokens=False) if text else []

    return Tokenizer(encode, pieces.bos_token_id, pieces.eos_token_id, len(pieces))
