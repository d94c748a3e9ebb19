"""Writes the trained network as the files that the daemon runs: the layers in 8 bits, and the heads apart."""

from pathlib import Path
from typing import Any

import numpy as np
from onnx import ModelProto, TensorProto, helper, numpy_helper
from onnxruntime.quantization import QuantType, quantize_dynamic

from mailpager.encoder import runtime
from training.encoder.meanings import Meanings
from training.encoder.network import Network

_FUSED = "com.microsoft"  # ONNX Runtime's own operators, which do in one step what an exported graph does in many


def export(network: Network, vocabulary: bytes, folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    (folder / runtime.VOCABULARY).write_bytes(vocabulary)

    words = network.body.get_input_embeddings().weight.numpy()
    rows = np.empty(len(words), runtime.EMBEDDING)
    rows["scale"] = np.abs(words).max(axis=1) / 127
    rows["steps"] = np.rint(words / rows["scale"][:, None])
    rows.tofile(folder / runtime.EMBEDDINGS)

    # With a weight's full 8 bits, sums overflow on processors that have AVX2 but no VNNI.
    quantize_dynamic(
        _layers(network),
        folder / runtime.LAYERS,
        ["MatMul"],
        per_channel=True,
        reduce_range=True,
        weight_type=QuantType.QInt8,
        extra_options={"DefaultTensorType": TensorProto.FLOAT},
    )

    head = network.heads[Meanings.name].state_dict()
    heads = dict(zip(Meanings.outputs, np.column_stack([head["weight"], head["bias"]]), strict=True))
    np.savez(folder / runtime.HEADS, **heads)


def _layers(network: Network) -> ModelProto:
    """BERT for one sequence: from the embeddings of its tokens to their states."""
    config, state = network.body.config, {name: value.numpy() for name, value in network.body.state_dict().items()}
    nodes, constants = [], []

    def node(operator: str, *inputs: Any, domain: str = "", **attributes: Any) -> str:
        names = []
        for given in inputs:
            if not isinstance(given, str):
                constants.append(numpy_helper.from_array(np.ascontiguousarray(given), f"constant{len(constants)}"))
            names.append(given if isinstance(given, str) else constants[-1].name)
        nodes.append(helper.make_node(operator, names, [f"value{len(nodes)}"], domain=domain, **attributes))
        return str(nodes[-1].output[0])

    def weights(name: str) -> tuple[Any, Any]:
        return state[f"{name}.weight"].T, state[f"{name}.bias"]

    def linear(name: str, inner: str) -> str:
        weight, bias = weights(name)
        return node("Add", node("MatMul", inner, weight), bias)

    def normalized(name: str, first: str, second: str) -> str:
        added = node("Add", first, second)
        return node("LayerNormalization", added, *weights(f"{name}.LayerNorm"), epsilon=config.layer_norm_eps)

    places = state["embeddings.position_embeddings.weight"] + state["embeddings.token_type_embeddings.weight"][0]
    used = node("Slice", places, np.array([0]), node("Shape", "embeddings", start=1, end=2))
    states = normalized("embeddings", "embeddings", used)
    for layer in (f"encoder.layer.{number}" for number in range(config.num_hidden_layers)):
        parts = (linear(f"{layer}.attention.self.{part}", states) for part in ("query", "key", "value"))
        inner = node("MultiHeadAttention", *parts, domain=_FUSED, num_heads=config.num_attention_heads)
        states = normalized(f"{layer}.attention.output", linear(f"{layer}.attention.output.dense", inner), states)
        inner = node("Gelu", linear(f"{layer}.intermediate.dense", states), domain=_FUSED)
        states = normalized(f"{layer}.output", linear(f"{layer}.output.dense", inner), states)
    nodes[-1].output[0] = "states"

    shape = [1, "tokens", config.hidden_size]
    ends = ([helper.make_tensor_value_info(name, TensorProto.FLOAT, shape)] for name in ("embeddings", "states"))
    graph = helper.make_graph(nodes, "encoder", *ends, constants)
    versions = [helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)]
    return helper.make_model(graph, opset_imports=versions, ir_version=9)
