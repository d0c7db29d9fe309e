"""Exports small models to TOSA with the converters that people ship through.

pip install executorch==1.6.0 tosa-tools==2026.5.0 ml_dtypes==0.5.1 torch-mlir==20261001
python export.py FOLDER

The weights are random, so nothing is downloaded. docs/models.md checks the files.
"""

from __future__ import annotations

import sys
import tempfile
from pathlib import Path

import torch
from executorch.backends.arm.quantizer import TOSAQuantizer, get_symmetric_quantization_config
from executorch.backends.arm.tosa.compile_spec import TosaCompileSpec
from executorch.backends.arm.tosa.partitioner import TOSAPartitioner
from executorch.exir import to_edge_transform_and_lower
from torch import nn
from torch_mlir import fx
from torchao.quantization.pt2e.quantize_pt2e import convert_pt2e, prepare_pt2e


def cnn() -> nn.Module:
    return nn.Sequential(
        *(nn.Conv2d(3, 16, 3, stride=2, padding=1), nn.BatchNorm2d(16), nn.ReLU()),
        *(nn.Conv2d(16, 16, 3, padding=1, groups=16), nn.ReLU6(), nn.MaxPool2d(2)),
        *(nn.Conv2d(16, 24, 1), nn.ReLU(), nn.AdaptiveAvgPool2d(1)),
        *(nn.Flatten(), nn.Linear(24, 10)),
    ).eval()


def transformer() -> nn.Module:
    return nn.TransformerEncoderLayer(32, 4, 64, activation="gelu", batch_first=True).eval()


def with_torch_mlir(model: nn.Module, example: torch.Tensor) -> bytes:
    return str(fx.export_and_import(model, example, output_type="tosa")).encode()


def with_executorch(model: nn.Module, example: torch.Tensor, *, quantized: bool) -> bytes:
    spec = TosaCompileSpec("TOSA-1.0+INT" if quantized else "TOSA-1.0+FP")
    if quantized:
        quantizer = TOSAQuantizer(spec)
        quantizer.set_global(get_symmetric_quantization_config())
        graph = torch.export.export(model, (example,)).module(check_guards=False)
        model = prepare_pt2e(graph, quantizer)
        model(example)
        model = convert_pt2e(model)
    with tempfile.TemporaryDirectory() as folder:
        spec.dump_intermediate_artifacts_to(folder)
        program = torch.export.export(model, (example,))
        to_edge_transform_and_lower(program, partitioner=[TOSAPartitioner(spec)])
        (only,) = Path(folder).glob("*.tosa")
        return only.read_bytes()


def main() -> None:
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    torch.manual_seed(0)
    image, tokens = torch.randn(1, 3, 32, 32), torch.randn(1, 8, 32)
    for name, data in {
        "cnn-f32.mlir": with_torch_mlir(cnn(), image),
        "transformer.mlir": with_torch_mlir(transformer(), tokens),
        "cnn-i8.tosa": with_executorch(cnn(), image, quantized=True),
        "transformer.tosa": with_executorch(transformer(), tokens, quantized=False),
    }.items():
        (folder / name).write_bytes(data)


if __name__ == "__main__":
    main()
