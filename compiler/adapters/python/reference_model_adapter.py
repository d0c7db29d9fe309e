"""Runs whole programs in Arm's reference model, which takes them as .tosa files."""

from __future__ import annotations

import importlib.metadata
import os
import shlex
import sys

import ml_dtypes
import numpy
from tosa_tools import tosa_reference_model as model

from tosafuzz_adapter import Failure, Job, Unsupported, serve

# The model takes and gives these as their bits, and tosafuzz writes them as float32.
NARROW_FLOATS = {
    "bf16": (ml_dtypes.bfloat16, numpy.uint16),
    "f8E4M3FN": (ml_dtypes.float8_e4m3fn, numpy.uint8),
    "f8E5M2": (ml_dtypes.float8_e5m2, numpy.uint8),
}
# All of TOSA 1.0 but variables, which the model's library does not run.
TARGET = {
    "version": 1,
    "name": "reference-model",
    "extensions": [
        *("int16", "int4", "bf16", "fp8e4m3", "fp8e5m2", "fft"),
        *("controlflow", "doubleround", "inexactround", "dynamic"),
    ],
}


def for_model(array: numpy.ndarray, element: str) -> numpy.ndarray:
    if element in NARROW_FLOATS:
        narrow, bits = NARROW_FLOATS[element]
        return array.astype(narrow).view(bits)
    return array


def handle(job: Job) -> None:
    arguments, results = job.signature()
    if {"i4", "i48"} & {*arguments, *results}:
        raise Unsupported("the reference model's library passes no i4 or i48")
    if not job.path("program.tosa").exists():
        raise Unsupported("a .tosa file cannot hold this program")
    program = job.path("program.tosa").read_bytes()
    for folder, inputs in job.input_sets():
        arrays = list(map(for_model, map(numpy.load, inputs), arguments))
        try:
            outputs, status = model.run(program, arrays)
        except (ValueError, RuntimeError) as error:
            raise Failure(str(error)) from None
        if status != model.GraphStatus.TOSA_VALID:
            raise Failure(f"the graph's status is {status.name}")
        for index, output in enumerate(outputs):
            numpy.save(folder / f"result-{index}.npy", output)


def commands(job: Job) -> str:
    arguments, results = job.signature()
    arrays = []
    for index, element in enumerate(arguments):
        arrays.append(f'numpy.load("input-{index}.npy")')
        if element in NARROW_FLOATS:
            narrow, bits = (each.__name__ for each in NARROW_FLOATS[element])
            arrays[-1] += f".astype(ml_dtypes.{narrow}).view(numpy.{bits})"
    saves = ""
    for index, element in enumerate(results):
        result = f"results[{index}]"
        if element in NARROW_FLOATS:
            result += f".view(ml_dtypes.{NARROW_FLOATS[element][0].__name__}).astype(numpy.float32)"
        saves += f'numpy.save("result-{index}.npy", {result})\n'
    # Any other Python on PATH lacks the model.
    return f"""{shlex.quote(sys.executable)} - <<EOF
import ml_dtypes, numpy
from tosa_tools import tosa_reference_model as model
results, status = model.run(open("program.tosa", "rb").read(), [{", ".join(arrays)}])
assert status == model.GraphStatus.TOSA_VALID, status
{saves}EOF
"""


if __name__ == "__main__":
    # On a fatal error the model starts gdb, if it can find it.
    os.environ["PATH"] = ""
    serve(
        handle,
        name="reference-model",
        version=importlib.metadata.version("tosa-tools"),
        takes="programs",
        commands=commands,
        target=TARGET,
    )
