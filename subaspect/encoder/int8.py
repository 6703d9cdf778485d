"""Linear layers in int8 on ONNX Runtime, whose kernels are fast both with and without VNNI.

Inputs get a scale per token and weights a scale per output channel. BERT's few huge, nearly constant channels would
still use up the 8 bits, so each input channel is first centred and evened out, and the weights take up the inverse.
"""

from collections.abc import Callable

import numpy as np
import onnxruntime
import torch
from onnx import TensorProto, helper, numpy_helper

CALIBRATION = (
    "The council voted on Tuesday to close the old bridge for repairs, which are expected to cost $4.5 million.",
    '"We didn\'t see it coming," she said, "and nobody knows when the power will be back."',
    "Yes.",
    "Researchers followed 1,200 patients for six years and found that those who slept less were more often ill.",
    "He scored twice in the second half as they won 3-1, ending a run of five defeats (their worst since 1998).",
    "Police arrested a 34-year-old man after a fire destroyed two shops in the north of the city last night",
    "So, um, what do you think about the colour of the buttons?",
    "Shares fell by 7% when the firm warned that its profits would be lower than last year's; it blamed fuel prices.",
    "The film, directed by a former teacher, tells the story of a family that moves from the coast to the capital.",
    "Heavy rain and strong winds are forecast for the weekend, and drivers have been told to stay at home!",
    "The president's plan faces opposition in parliament -- even from members of her own party.",
    "I have always loved this place, but my mother and her dog never wanted to live here.",
)
"""Model-written sentences from which each channel's mean and spread are measured."""

SMOOTHING = 0.35
"""The power of a channel's spread that moves from the inputs to the weights."""


class Int8Linear(torch.nn.Module):
    """Stands in for `linear`, given a sample of its inputs with a row for each token."""

    def __init__(self, linear: torch.nn.Linear, sample: torch.Tensor) -> None:
        super().__init__()
        weight = linear.weight.detach()
        centre = sample.mean(dim=0)
        spread = sample.std(dim=0)
        evening = (spread + 0.1 * spread.mean() + 1e-6) ** SMOOTHING
        self.gain, self.shift = 1 / evening, -centre / evening
        self.bias = weight @ centre + (0 if linear.bias is None else linear.bias.detach())

        # After GELU nearly all of the range is above zero, so zero need not sit in the middle of the byte.
        low, high = torch.addcmul(self.shift, sample, self.gain).aminmax(dim=1)
        zero = int((255 * low.mean() / (low.mean() - high.mean())).nan_to_num(128).clamp(8, 247))

        weight = weight * evening
        # Without VNNI, the products for two adjacent inputs are summed in 16 bits, so their weights share one byte.
        pairs = torch.nn.functional.pad(weight, (0, weight.shape[1] % 2)).unflatten(1, (-1, 2)).sum(dim=2)
        weight_scale = torch.cat([weight, pairs], dim=1).abs().amax(dim=1).clamp(min=1e-12) / 127
        quantized = (weight / weight_scale[:, None]).round().to(torch.int8)
        self.session = _session(quantized.T.numpy(), weight_scale.numpy(), zero)

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        tokens = torch.addcmul(self.shift, inputs.flatten(0, -2), self.gain)
        product, scale = map(torch.from_numpy, self.session.run(None, {"x": tokens.numpy()}))
        return torch.addcmul(self.bias, product, scale, out=product).unflatten(0, inputs.shape[:-1])


def quantize(model: torch.nn.Module, run_calibration: Callable[[], object]) -> None:
    """Replace each linear layer that `run_calibration` passes tokens through."""
    samples: dict[torch.nn.Module, list[torch.Tensor]] = {}

    def record(layer: torch.nn.Module, inputs: tuple[torch.Tensor, ...]) -> None:
        samples.setdefault(layer, []).append(inputs[0].flatten(0, -2))

    hooks = [layer.register_forward_pre_hook(record) for layer in model.modules() if type(layer) is torch.nn.Linear]
    run_calibration()
    for hook in hooks:
        hook.remove()
    for parent in list(model.modules()):
        for name, layer in parent.named_children():
            if isinstance(layer, torch.nn.Linear) and layer in samples:
                setattr(parent, name, Int8Linear(layer, torch.cat(samples.pop(layer))))


def _session(weight: np.ndarray, weight_scale: np.ndarray, zero: int) -> onnxruntime.InferenceSession:
    """A graph from tokens `x` to their `product` with the weight, still to be multiplied by each token's `scale`."""
    constants = {
        "weight": weight,
        "weight_scale": weight_scale,
        "one": np.array(1, np.float32),
        "tiny": np.array(1e-12, np.float32),
        "zero": np.array(zero, np.uint8),
        "above": np.array(255 - zero, np.float32),
        "below": np.array(-zero, np.float32),
        "flat": np.array([-1]),
    }
    node = helper.make_node
    nodes = [
        node("ReduceMax", ["x"], ["high"], axes=[1]),
        node("ReduceMin", ["x"], ["low"], axes=[1]),
        node("Div", ["high", "above"], ["high_step"]),
        node("Div", ["low", "below"], ["low_step"]),
        node("Max", ["high_step", "low_step", "tiny"], ["scale"]),
        node("Reshape", ["scale", "flat"], ["scales"]),
        node("Shape", ["scales"], ["count"]),
        node("Expand", ["zero", "count"], ["zeros"]),
        node("QuantizeLinear", ["x", "scales", "zeros"], ["bytes"], axis=0),
        node(
            "MatMulIntegerToFloat",
            ["bytes", "weight", "one", "weight_scale", "zero"],
            ["product"],
            domain="com.microsoft",
        ),
    ]
    x, *outputs = (
        helper.make_tensor_value_info(name, TensorProto.FLOAT, [None, None]) for name in ("x", "product", "scale")
    )
    initializers = [numpy_helper.from_array(array, name) for name, array in constants.items()]
    model = helper.make_model(
        helper.make_graph(nodes, "linear", [x], outputs, initializers),
        opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)],
        ir_version=8,
    )
    options = onnxruntime.SessionOptions()
    # Every layer has a session, so none may keep threads or buffers of its own.
    options.intra_op_num_threads = 1
    options.enable_cpu_mem_arena = False
    options.enable_mem_pattern = False
    return onnxruntime.InferenceSession(model.SerializeToString(), options, providers=["CPUExecutionProvider"])
