"""Compiles whole programs with IREE's library, and runs them with its run time."""

from __future__ import annotations

import ctypes
import importlib.metadata
import shlex

import numpy
from iree import runtime
from iree.compiler.api import ctypes_dl as compiler

from tosafuzz_adapter import Failure, Job, Unsupported, at, serve

# The target that IREE's own input pipeline attaches to a program, and the rows of EXT-INT16
# without i48. The softmax of every int8 model has such a table, and IREE compiles it.
TARGET = {
    "version": 1,
    "name": "iree",
    "level": "none",
    "extensions": ["dynamic", "doubleround", "int16"],
    "types": ["i1", "i8", "i16", "i32", "f16", "f32"],
    "dialect": ["hidden-size", "inferred-size"],
}
BACK_END = "--iree-hal-local-target-device-backends="
CPU = "--iree-llvmcpu-target-cpu="
OPTIONS = [
    ["--iree-opt-level=O2", "--iree-opt-level=O3"],
    ["--iree-opt-data-tiling"],
    [BACK_END + "vmvx", CPU + "host"],
]
PHASES = (
    *("input", "global-optimization", "dispatch-creation", "flow", "stream"),
    *("executable-targets", "hal", "end"),
)


def flags_of(job: Job) -> list[str]:
    flags = ["--iree-input-type=tosa", "--iree-hal-target-device=local", *job.options]
    if not any(flag.startswith(BACK_END) for flag in flags):
        flags.append(BACK_END + "llvm-cpu")
        if not any(flag.startswith(CPU) for flag in flags):
            flags.append(CPU + "generic")
    return flags


def set_phase(invocation: compiler.Invocation, end: str, phase: str) -> None:
    """The C API has these two functions, and the Python module does not wrap them."""
    function = getattr(compiler._dylib, f"ireeCompilerInvocationSetCompile{end}Phase")
    function(ctypes.c_void_p(invocation._inv_p), phase.encode())


def compile_program(job: Job) -> bytes:
    with compiler.Session() as session:
        session.set_flags(*flags_of(job))
        invocation = session.invocation()
        invocation.enable_console_diagnostics()
        source = compiler.Source.open_file(session, str(job.path("program.mlir")))
        at("parse")
        if not invocation.parse_source(source):
            raise Failure
        for last, phase in zip(("start", *PHASES), PHASES, strict=False):
            at(phase)
            set_phase(invocation, "From", last)
            set_phase(invocation, "To", phase)
            if not invocation.execute():
                raise Failure
        output = compiler.Output.open_membuffer()
        try:
            invocation.output_vm_bytecode(output)
        except ValueError:
            raise Failure from None
        return bytes(output.map_memory())


def handle(job: Job) -> None:
    try:
        module = compile_program(job)
    except Failure:
        if BACK_END + "vmvx" in job.options and "f16>" in job.path("program.mlir").read_text():
            raise Unsupported("the virtual machine behind vmvx has no f16") from None
        raise
    at("run")
    try:
        main = runtime.load_vm_flatbuffer(module, driver="local-sync").main
        for folder, inputs in job.input_sets():
            results = main(*map(numpy.load, inputs))
            for index, result in enumerate(results if isinstance(results, tuple) else [results]):
                numpy.save(folder / f"result-{index}.npy", result.to_host())
    except (RuntimeError, ValueError, IndexError, NotImplementedError) as error:
        raise Failure(str(error).splitlines()[0], output=str(error)) from None


def commands(job: Job) -> str:
    arguments, results = job.signature()
    run = ["iree-run-module", "--module=program.vmfb", "--device=local-sync", "--function=main"]
    run += [f"--input=@input-{index}.npy" for index in range(len(arguments))]
    run += [f"--output=@result-{index}.npy" for index in range(len(results))]
    build = ["iree-compile", "program.mlir", *flags_of(job), "-o", "program.vmfb"]
    return f"{shlex.join(build)}\n{shlex.join(run)}\n"


if __name__ == "__main__":
    compiler._initializeGlobalCL("iree-compile", "--mlir-disable-threading")
    serve(
        handle,
        name="iree",
        version=importlib.metadata.version("iree-base-compiler"),
        takes="programs",
        commands=commands,
        batch=16,
        options=OPTIONS,
        target=TARGET,
    )
