"""Converts whole programs with Arm's ML SDK, and runs them on Mesa's software Vulkan driver."""

from __future__ import annotations

import importlib.metadata
import os
import re
import shlex
import subprocess
import sys
import sysconfig
from pathlib import Path

from tosafuzz_adapter import Crashed, Failure, Job, at, serve

PACKAGES = Path(sysconfig.get_path("platlib"))
LAYERS = PACKAGES / "emulation_layer/deploy"
DRIVER = next(Path("/usr/share/vulkan/icd.d").glob("lvp_icd*.json"), None)
# What both the converter and the emulation layer take, and NumPy's files hold as it is.
TARGET = {
    "version": 1,
    "name": "ml-sdk",
    "extensions": ["doubleround", "fft"],
}


def environment() -> dict[str, str]:
    # Debian's loader needs the manifests themselves, and in this order.
    manifests = LAYERS / "share/vulkan/explicit_layer.d"
    return {
        "VK_ICD_FILENAMES": str(DRIVER),
        "LD_LIBRARY_PATH": str(LAYERS / "lib"),
        "VK_LAYER_PATH": f"{manifests}/VkLayer_Graph.json:{manifests}/VkLayer_Tensor.json",
        "VK_INSTANCE_LAYERS": "VK_LAYER_ML_Graph_Emulation:VK_LAYER_ML_Tensor_Emulation",
    }


# Each phase, the package that has its program, and its command.
PHASES = (
    ("convert", "model_converter", ["model-converter", "-i", "program.mlir", "-o", "program.vgf"]),
    (
        "describe",
        "vgf_lib",
        ["vgf_dump", "--input", "program.vgf", "--output", "scenario.json", "--scenario-template"],
    ),
    (
        "describe",
        "",
        [
            *("sed", "-i", "-E", "-e", r"s/TEMPLATE_PATH_TENSOR_INPUT_([0-9]+)/input-\1.npy/"),
            *("-e", r"s/TEMPLATE_PATH_TENSOR_OUTPUT_([0-9]+)/result-\1.npy/", "scenario.json"),
        ],
    ),
    # Its last line of progress would pass for the message of a crash.
    (
        "run",
        "scenario_runner",
        ["scenario-runner", "--scenario", "scenario.json", "--log-level", "error"],
    ),
)


def located(package: str, command: list[str]) -> list[str]:
    """The wheels' own launchers would cost a start of Python each."""
    if not package:
        return command
    return [str(PACKAGES / package / "binaries/bin" / command[0]), *command[1:]]


def handle(job: Job) -> None:
    for phase, package, command in PHASES:
        at(phase)
        done = subprocess.run(
            located(package, command), cwd=job.folder, capture_output=True, check=False
        )
        # What a command says as it succeeds must not pass for the message of a later crash.
        if done.returncode != 0:
            os.write(sys.stderr.fileno(), done.stdout + done.stderr)
        if done.returncode < 0:
            raise Crashed(f"signal {-done.returncode}")
        if done.returncode != 0:
            raise Failure
    # TOSA's integers have no sign, but the result of an unsigned rescale is saved as unsigned.
    for result in Path(job.folder).glob("result-*.npy"):
        header, values = result.read_bytes().split(b"\n", 1)
        result.write_bytes(re.sub(rb"'([<|])u(\d)'", rb"'\1i\2'", header) + b"\n" + values)


def commands(_job: Job) -> str:
    lines = ["# A wrong value or a crash of the last command may also be the driver's fault."]
    lines += [f"export {name}={shlex.quote(value)}" for name, value in environment().items()]
    lines += [shlex.join(located(package, command)) for _, package, command in PHASES]
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    if DRIVER is None:
        sys.exit("error: there is no software Vulkan driver; install mesa-vulkan-drivers")
    os.environ.update(environment(), LP_NUM_THREADS="1")
    serve(
        handle,
        name="ml-sdk",
        version=importlib.metadata.version("ai-ml-sdk-model-converter"),
        takes="programs",
        commands=commands,
        batch=16,
        target=TARGET,
    )
