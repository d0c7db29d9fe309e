"""An adapter to copy: a toy back end that runs a few of TOSA's operators with NumPy.

tosafuzz fuzz --out toy --adapter 'python3 numpy_backend.py' --ops abs,bitwise_not,bitwise_and
"""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

import numpy

from tosafuzz_adapter import Job, Unsupported, serve

OPERATORS: dict[str, Callable[..., Any]] = {
    "tosa.abs": numpy.abs,
    "tosa.bitwise_and": numpy.bitwise_and,
    "tosa.bitwise_not": numpy.invert,
}
# One operation of the generic form: its result, its name and its operands.
OPERATION = re.compile(r'^ +(?:(%\S+) = )?"([\w.]+)"\(([^)]*)\)', re.MULTILINE)


def handle(job: Job) -> None:
    operations = OPERATION.findall(job.path("program.mlir").read_text())
    body = [each for each in operations if each[1] != "func.func"]
    for _, name, _ in body:
        if name not in OPERATORS and name != "func.return":
            raise Unsupported(f"there is no kernel for {name}")

    for folder, inputs in job.input_sets():
        values = {f"%arg{index}": numpy.load(path) for index, path in enumerate(inputs)}
        for result, name, operands in body:
            arguments = [values[operand] for operand in operands.split(", ")]
            if name == "func.return":
                for index, value in enumerate(arguments):
                    numpy.save(folder / f"result-{index}.npy", value)
            else:
                values[result] = OPERATORS[name](*arguments)


if __name__ == "__main__":
    serve(handle, name="numpy", version=numpy.__version__, takes="programs")
