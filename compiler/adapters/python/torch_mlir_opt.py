"""As much of mlir-opt as a finding's script needs, on the MLIR of the torch-mlir wheel.

The wheel's own torch-mlir-opt has none of TOSA's passes.
"""

from __future__ import annotations

import argparse
import re
import sys

from torch_mlir import ir, passmanager

from torch_mlir_adapter import CONTEXT, check_round_trips
from tosafuzz_adapter import Failure


def is_expected(error: Exception, text: bytes) -> bool:
    """Whether an `expected-error @+1` in the text announces the error's first diagnostic."""
    first = next(iter(getattr(error, "error_diagnostics", [])), None)
    place = first and re.search(r":(\d+):\d+", str(first.location))
    if first is None or not place:
        return False
    above = text.decode(errors="replace").split("\n")[int(place[1]) - 2]
    expected = re.search(r"expected-error @\+1 \{\{(.*)\}\}", above)
    return expected is not None and expected[1] in first.message


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("input", nargs="?", type=argparse.FileType("rb"), default=sys.stdin.buffer)
    # The help leaves this out, or tosafuzz would take it for a list of all the passes.
    parser.add_argument("--pass-pipeline", default="builtin.module()", help=argparse.SUPPRESS)
    parser.add_argument("--mlir-print-op-generic", action="store_true")
    parser.add_argument(
        "--mlir-print-op-generic=false", dest="mlir_print_op_generic", action="store_false"
    )
    parser.add_argument("--emit-bytecode", action="store_true")
    parser.add_argument("--allow-unregistered-dialect", action="store_true")
    parser.add_argument("--verify-roundtrip", action="store_true")
    parser.add_argument("--verify-diagnostics", action="store_true")
    flags = parser.parse_args()
    text = flags.input.read()
    CONTEXT.allow_unregistered_dialects = flags.allow_unregistered_dialect
    try:
        module = ir.Module.parse(text, CONTEXT)
        if flags.verify_roundtrip:
            check_round_trips(module)
        passmanager.PassManager.parse(flags.pass_pipeline, CONTEXT).run(module.operation)
    except (ir.MLIRError, ValueError, Failure) as error:
        if flags.verify_diagnostics and is_expected(error, text):
            return 0
        # mlir-opt puts the place before the word.
        print(re.sub(r"(?m)^error: (\S+:) ", r"\1 error: ", str(error)), file=sys.stderr)
        return 1
    if flags.verify_diagnostics and b"expected-error" in text:
        print("error: the expected error was not produced", file=sys.stderr)
        return 1
    if flags.emit_bytecode:
        module.operation.write_bytecode(sys.stdout.buffer)
    else:
        print(module.operation.get_asm(print_generic_op_form=flags.mlir_print_op_generic))
    return 0


if __name__ == "__main__":
    sys.exit(main())
