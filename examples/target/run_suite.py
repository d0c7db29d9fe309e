"""Runs a suite on IREE or on Arm's reference model. It knows nothing of tosafuzz.

pip install numpy iree-base-compiler iree-base-runtime    # or tosa-tools
python run_suite.py iree suite
"""

from __future__ import annotations

import json
import subprocess
import sys
from pathlib import Path

import numpy


def run_iree(test: Path, inputs: int, results: int) -> None:
    build = ["iree-compile", "program.mlir", "--iree-input-type=tosa", "-o", "program.vmfb"]
    build += ["--iree-hal-target-device=local", "--iree-llvmcpu-target-cpu=host"]
    build += ["--iree-hal-local-target-device-backends=llvm-cpu"]
    run = ["iree-run-module", "--module=program.vmfb", "--device=local-sync", "--function=main"]
    run += [f"--input=@input-{index}.npy" for index in range(inputs)]
    run += [f"--output=@result-{index}.npy" for index in range(results)]
    for command in (build, run):
        done = subprocess.run(command, cwd=test, capture_output=True, text=True, check=False)
        if done.returncode != 0:
            (test / ("refused.txt" if done.returncode == 1 else "crashed.txt")).write_text(
                done.stderr
            )
            return


def run_reference_model(test: Path, inputs: int, _results: int) -> None:
    from tosa_tools import tosa_reference_model as model

    arrays = [numpy.load(test / f"input-{index}.npy") for index in range(inputs)]
    results, status = model.run((test / "program.tosa").read_bytes(), arrays)
    if status != model.GraphStatus.TOSA_VALID:
        (test / "refused.txt").write_text(status.name)
        return
    for index, result in enumerate(results):
        numpy.save(test / f"result-{index}.npy", result)


if __name__ == "__main__":
    run = {"iree": run_iree, "reference-model": run_reference_model}[sys.argv[1]]
    suite = Path(sys.argv[2])
    for entry in json.loads((suite / "manifest.json").read_text())["tests"]:
        run(suite / entry["test"], entry["inputs"], entry["results"])
