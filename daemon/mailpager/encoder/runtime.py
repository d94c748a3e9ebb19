"""The encoder is a small neural network that gives each token of a text a state. A head reads answers off them."""

import os
from collections.abc import Sequence
from functools import cache
from io import BytesIO
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from mailpager.encoder.tokens import Tokenizer, Tokens

FOLDER = Path(__file__).with_name("model")
VOCABULARY, EMBEDDINGS, LAYERS, HEADS = "vocabulary.model", "embeddings.bin", "layers.onnx", "heads.npz"
EMBEDDING = np.dtype([("scale", "<f4"), ("steps", "i1", 384)])  # one token's, in 8 bits

Floats = NDArray[np.float32]


class Encoder:
    def __init__(self, folder: Path) -> None:
        # ONNX Runtime reports its use to Microsoft, unless this is set before it is imported (see its Privacy.md).
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # so it starts no threads, which would spin while they wait
        options.enable_cpu_mem_arena = options.enable_mem_pattern = False  # both keep memory for each length of text
        # The fused operator is slower than the two that it replaces, and would take a third of the time.
        self._layers = onnxruntime.InferenceSession(
            folder / LAYERS, options, ["CPUExecutionProvider"], disabled_optimizers=["SkipLayerNormFusion"]
        )
        self.tokenizer = Tokenizer.of((folder / VOCABULARY).read_bytes())
        self._heads = dict(np.load(BytesIO((folder / HEADS).read_bytes())))
        # A mail needs few of the embeddings, so they stay on disk.
        self._embeddings = os.open(folder / EMBEDDINGS, os.O_RDONLY)
        self.states([self.tokenizer.size - 1])  # fails here if a file is cut short

    def embeddings(self, ids: Sequence[int]) -> Floats:
        """A row for each token, which knows nothing of its neighbours."""
        size = EMBEDDING.itemsize
        rows = np.frombuffer(b"".join([os.pread(self._embeddings, size, at * size) for at in ids]), EMBEDDING, len(ids))
        embeddings: Floats = rows["steps"] * rows["scale"][:, None]
        return embeddings

    def states(self, ids: Sequence[int]) -> Floats:
        """A row for each token."""
        states: Floats = self._layers.run(None, {"embeddings": [self.embeddings(ids)]})[0][0]
        return states

    def means(self, tokens: Tokens) -> Floats:
        """The mean state of each text."""
        states = self.states(tokens.ids)
        return np.array([states[span].mean(axis=0) for span in tokens.spans])

    def answers(self, tokens: Tokens, heads: Sequence[str]) -> Floats:
        """The log odds that the heads give, with a row for each text and a column for each head."""
        weights = np.array([self._heads[name] for name in heads])
        answers: Floats = np.einsum("ts,hs->th", self.means(tokens), weights[:, :-1]) + weights[:, -1]
        return answers


def shipped_encoder() -> Encoder | None:
    """None if it can't be loaded."""
    return loaded if isinstance(loaded := _load(), Encoder) else None


def encoder_fault() -> str | None:
    """Loads the encoder. If that fails, says why and what to do."""
    if isinstance(cause := _load(), Encoder):
        return None
    return (
        f"it can't be loaded ({cause}), so the word lists alone decide, and miss more urgent mail. "
        "Install mailpager again, then restart it."
    )


@cache
def _load() -> Encoder | str:
    try:
        return Encoder(FOLDER)
    except Exception as error:  # ONNX Runtime's errors have no other class in common
        return " ".join(str(error).split())[:200]
