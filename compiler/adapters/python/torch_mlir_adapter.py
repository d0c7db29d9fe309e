"""Runs upstream's passes in the MLIR that the torch-mlir wheel holds."""

from __future__ import annotations

import importlib.metadata
import io
import mmap
import re
from collections import Counter
from collections.abc import Callable
from functools import cache
from pathlib import Path

from torch_mlir import _mlir_libs, ir, passmanager

from tosafuzz_adapter import Failure, InvalidIR, Job, Json, Refused, Unsupported, at, serve

CANONICALIZE = re.compile(r"canonicalize(?:\{(.*)\})?")


def make_context() -> ir.Context:
    # A dialect is loaded when it is first met: the canonicalizer sorts the patterns of all.
    context = ir.Context(load_on_create_dialects=[])
    context.enable_multithreading(False)
    return context


# Once a lowering has loaded its dialects, every canonicalization in that context is slower.
TOSA_CONTEXT = make_context()
CONTEXT = make_context()


def failure_from(error: ir.MLIRError, kind: type[Failure]) -> Failure:
    first = next(iter(error.error_diagnostics), None)
    if first is None:
        return kind("the pass failed without a message", output="")
    return kind(first.message.split("\n")[0], output=str(error))


def manager_for(pipeline: str, context: ir.Context) -> passmanager.PassManager:
    try:
        manager = passmanager.PassManager.parse(f"builtin.module({pipeline})", context)
    except ValueError as error:
        raise Unsupported(f"torch-mlir does not take {pipeline}: {error}".split("\n")[0]) from None
    # The verifier runs apart, so that a pass that fails is told from one that leaves bad IR.
    manager.enable_verifier(False)
    return manager


# A pass may keep state from one run to the next, so only this one, which is dear to set up and
# keeps nothing but its patterns, is used again.
canonicalizer_for = cache(manager_for)


def generic(module: ir.Module) -> str:
    return str(module.operation.get_asm(print_generic_op_form=True, assume_verified=True))


def parse(text: str | bytes, context: ir.Context, kind: type[Failure] = Refused) -> ir.Module:
    try:
        return ir.Module.parse(text, context)
    except ir.MLIRError as error:
        raise failure_from(error, kind) from None


def run_pass(module: ir.Module, pipeline: str, verify: bool = True) -> None:
    is_reused = module.context in (TOSA_CONTEXT, CONTEXT) and CANONICALIZE.fullmatch(pipeline)
    try:
        manager = (canonicalizer_for if is_reused else manager_for)(pipeline, module.context)
        manager.run(module.operation)
    except ir.MLIRError as error:
        unusable = "unable to schedule pass" in str(error)
        raise failure_from(error, Unsupported if unusable else Failure) from None
    try:
        if verify:
            module.operation.verify()
    except ir.MLIRError as error:
        raise failure_from(error, InvalidIR) from None


def meaning_of(module: ir.Module) -> list[str]:
    """The words of the generic form, without the flags that are off: those may be left out."""
    return re.findall(r"[^\s,<>{}]+", re.sub(r"\w+ = false", "", generic(module)))


def check_round_trips(module: ir.Module) -> None:
    bytecode = io.BytesIO()
    module.operation.write_bytecode(bytecode)
    # Resources would be renamed if they were read into the same context twice.
    for form, data in (("text", str(module)), ("bytecode", bytecode.getvalue())):
        context = make_context() if "dense_resource" in str(module) else module.context
        if meaning_of(parse(data, context, InvalidIR)) != meaning_of(module):
            raise InvalidIR(f"roundtrip through {form} changes the program")


@cache
def class_names() -> list[str]:
    """Every name that a pattern may go by. They are the C++ types that LLVM was asked to name."""
    library = Path(_mlir_libs.__file__).with_name("libTorchMLIRAggregateCAPI.so")
    with library.open("rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as data:
        names = {name.decode() for name in re.findall(rb"DesiredTypeName = ([^\0;]*)\]\0", data)}
    return sorted(name for name in names if not re.search(r"Trait|Interface|Attr$|Op$|\"", name))


def needed(candidates: list[str], matter: Callable[[list[str]], bool]) -> list[str]:
    """Those of the candidates that matter on their own, found by halving."""
    if not matter(candidates):
        return []
    half = len(candidates) // 2
    if half == 0:
        return candidates
    return needed(candidates[:half], matter) + needed(candidates[half:], matter)


def rewrites_of(text: str, options: str) -> list[Json]:
    """The patterns that change the module. Python cannot watch them, so each is tried alone."""

    def only(patterns: list[str]) -> str:
        module = parse(text, CONTEXT)
        labels = ",".join(f'"{label}"' for label in patterns)
        manager = passmanager.PassManager.parse(
            f"builtin.module(canonicalize{{{options} enable-patterns={labels}}})", CONTEXT
        )
        manager.enable_verifier(False)
        manager.run(module.operation)
        return generic(module)

    def operations(module: str) -> Counter[str]:
        return Counter(re.findall(r'"(\w+\.[\w.]+)"\(', module))

    folded = only(["none"])
    rewrites = []
    for label in needed(class_names(), lambda patterns: only(patterns) != folded):
        after = only([label])
        gone = [name for name in operations(folded) - operations(after) if "const" not in name]
        op = gone[-1] if gone else ""
        rewrites.append({"pattern": label, "op": op, "before": folded, "after": after})
    return rewrites


def context_for(job: Job) -> ir.Context:
    # A context keeps the names of resources and of preloaded schedules, and these would clash.
    if "dense_resource" in job.text or any("transform-preload" in each for each in job.passes):
        return make_context()
    stays = all(re.match(r"(func.func\()?(canonicalize|cse|tosa-(?!to-))", p) for p in job.passes)
    return TOSA_CONTEXT if stays and '"linalg.' not in job.text else CONTEXT


def handle(job: Job) -> Json:
    module = parse(job.text, context_for(job))
    for index, pipeline in enumerate(job.passes):
        at(index)
        run_pass(module, pipeline, job.verify)
    at(len(job.passes))
    if job.round_trip:
        check_round_trips(module)
    reply: Json = {"text": generic(module)}
    if job.trace and len(job.passes) == 1 and (match := CANONICALIZE.fullmatch(job.passes[0])):
        reply["rewrites"] = rewrites_of(job.text, match[1] or "")
    return reply


if __name__ == "__main__":
    serve(
        handle,
        name="torch-mlir",
        version=importlib.metadata.version("torch-mlir"),
        takes="passes",
        # Without assertions, some of MLIR's `llvm_unreachable`s print their message in a loop.
        stop_floods=True,
        batch=64,
        round_trip=True,
    )
