"""The network in PyTorch, and its fine-tuning on any number of tasks that share it."""

import random
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple, Protocol

import torch
from torch import Tensor, nn
from transformers import AutoModel

from mailpager.encoder.tokens import Tokens

BASE = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
HEADS_LEARNING_RATE = 1e-3
LAYER_DECAY = 0.9  # lower layers move less, which keeps what the base model knows of other languages
WARM_UP = 0.06
# A batch holds sequences of like length, and so of like kind. A step mixes several.
TOKENS_A_BATCH, BATCHES_A_STEP = 640, 4


class Item(NamedTuple):
    task: str
    tokens: Tokens
    loss: Callable[[Tensor], Tensor]  # given the task's outputs, with a row for each token
    further_loss: Callable[[Tensor], Tensor] | None = None  # given the tokens' states


class Task(Protocol):
    name: str
    outputs: Sequence[str]
    prior: float  # the log odds that its outputs start from

    def items(self, chance: random.Random) -> Iterator[Item]:
        """What to learn from in one epoch."""


class Share:
    """A task of which each epoch takes only a random share."""

    def __init__(self, task: Task, share: float) -> None:
        self._task, self._share = task, share
        self.name, self.outputs, self.prior = task.name, task.outputs, task.prior

    def items(self, chance: random.Random) -> Iterator[Item]:
        return (item for item in self._task.items(chance) if chance.random() < self._share)


class Network(nn.Module):
    def __init__(self, base: str, tasks: Sequence[Task], rows: Sequence[int] | slice = slice(None)) -> None:
        """`rows` are those of the base model's embeddings that the vocabulary keeps. Tasks of one name share heads."""
        super().__init__()
        # The fused attention is several times slower on a CPU.
        self.body = AutoModel.from_pretrained(
            base, add_pooling_layer=False, attention_probs_dropout_prob=0.0, attn_implementation="eager"
        )
        self.body.set_input_embeddings(nn.Embedding.from_pretrained(self.body.get_input_embeddings().weight[rows]))
        width = self.body.config.hidden_size
        self.heads = nn.ModuleDict({task.name: nn.Linear(width, len(task.outputs)) for task in tasks})
        for task in tasks:
            nn.init.constant_(self.heads[task.name].bias, task.prior)

    def forward(self, batch: Sequence[Item]) -> list[tuple[Tensor, Tensor]]:
        """The task's outputs and the states, for each item."""
        ids = nn.utils.rnn.pad_sequence([torch.tensor(item.tokens.ids) for item in batch], batch_first=True)
        lengths = torch.tensor([len(item.tokens.ids) for item in batch])
        with torch.autocast("cpu", torch.bfloat16):
            states = self.body(ids, torch.arange(ids.shape[1]) < lengths[:, None]).last_hidden_state
        return [(self.heads[item.task](row), row) for item, row in zip(batch, states.float(), strict=True)]

    def loss(self, batch: Sequence[Item]) -> Tensor:
        losses = (
            item.loss(outputs) + (item.further_loss(states) if item.further_loss else 0)
            for item, (outputs, states) in zip(batch, self(batch), strict=True)
        )
        return torch.stack(list(losses)).sum()


def fine_tune(
    network: Network, tasks: Sequence[Task], epochs: int, learning_rate: float, further: Sequence[nn.Parameter] = ()
) -> None:
    """`further` are the parameters of the items' further losses."""
    chance = random.Random(0)
    batches = [batch for _ in range(epochs) for batch in _batches([*chain(*(t.items(chance) for t in tasks))], chance)]
    steps = [batches[at : at + BATCHES_A_STEP] for at in range(0, len(batches), BATCHES_A_STEP)]
    groups = [{"params": [*network.heads.parameters(), *further], "lr": HEADS_LEARNING_RATE}]
    for depth, layer in enumerate(reversed(network.body.encoder.layer)):
        groups.append({"params": layer.parameters(), "lr": learning_rate * LAYER_DECAY**depth})
    network.body.embeddings.requires_grad_(False)
    optimizer = torch.optim.AdamW(groups, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / (WARM_UP * len(steps)), (1 - step / len(steps)) / (1 - WARM_UP))
    )
    items_a_step = sum(map(len, batches)) / len(steps)
    network.train()
    recent = 0.0
    for number, step in enumerate(steps, 1):
        for batch in step:
            loss = network.loss(batch) / items_a_step
            loss.backward()
            recent += loss.item()
        nn.utils.clip_grad_norm_([*network.parameters(), *further], 2.0)
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
        if number % 50 == 0:
            print(f"step {number} of {len(steps)}: loss {recent / 50:.3f}", flush=True)
            recent = 0.0
    network.eval()


def _batches(items: list[Item], chance: random.Random) -> list[list[Item]]:
    chance.shuffle(items)
    batches: list[list[Item]] = [[]]
    for item in sorted(items, key=lambda item: len(item.tokens.ids)):
        if (len(batches[-1]) + 1) * len(item.tokens.ids) > TOKENS_A_BATCH:
            batches.append([])
        batches[-1].append(item)
    chance.shuffle(batches)
    return batches
