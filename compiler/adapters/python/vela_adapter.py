"""Compiles whole programs with Vela, which runs nothing."""

from __future__ import annotations

import contextlib
import importlib.metadata
import re
import shlex
import sys
import traceback

from ethosu.vela import vela

from tosafuzz_adapter import Failure, Job, Unsupported, serve

# What `vela --supported-ops-report` says of the Ethos-U85, without what it calls experimental.
TARGET = {
    "version": 1,
    "name": "vela",
    "profiles": ["pro_int"],
    "extensions": ["int16", "int4", "doubleround"],
    "except": {op: {"constant": ["weight", "bias"]} for op in ("conv3d", "transpose_conv2d")},
}
ACCELERATOR = "--accelerator-config=ethos-"
USUAL_ACCELERATOR = "u85-256"
OTHER_ACCELERATORS = (
    *("u85-128", "u85-512", "u85-1024", "u85-2048"),
    *("u55-32", "u55-64", "u55-128", "u55-256", "u65-256", "u65-512"),
)
OPTIONS = [[ACCELERATOR + name for name in OTHER_ACCELERATORS], ["--optimise=Size"]]


def flags_of(job: Job) -> list[str]:
    chosen = any(flag.startswith(ACCELERATOR) for flag in job.options)
    usual = [] if chosen else [ACCELERATOR + USUAL_ACCELERATOR]
    return [*usual, *job.options, "--output-format=raw"]


def first_complaint(error: Exception) -> str:
    """Vela lists each operator that it finds fault with, under its name. One names the bug."""
    return " ".join(re.split(r"(?<!:)\n(?=\w+:\n)", str(error))[0].split())


def handle(job: Job) -> None:
    if not job.path("program.tosa").exists():
        raise Unsupported("a .tosa file cannot hold this program")
    flags = flags_of(job)
    try:
        with contextlib.redirect_stdout(sys.stderr):
            status = vela.main([str(job.path("program.tosa")), *flags, "--output-dir", job.folder])
    except Exception as error:
        # The older accelerators take far less than TARGET, so only their crashes are findings.
        if not any(flag.startswith(ACCELERATOR + "u85") for flag in flags):
            raise Unsupported("an Ethos-U55 or U65 need not take this") from None
        assert error.__traceback__ is not None
        traceback.print_exception(type(error), error, error.__traceback__.tb_next)
        raise Failure(first_complaint(error)) from None
    if status != 0:
        raise Failure


def commands(job: Job) -> str:
    return shlex.join(["vela", "program.tosa", *flags_of(job)]) + "\n"


if __name__ == "__main__":
    serve(
        handle,
        name="vela",
        version=importlib.metadata.version("ethos-u-vela"),
        takes="programs",
        commands=commands,
        executes=False,
        options=OPTIONS,
        target=TARGET,
    )
