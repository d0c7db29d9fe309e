"""As much of mlir-opt as a finding's script needs, on the MLIR of the torch-mlir wheel.

The wheel's own torch-mlir-opt has none of TOSA's passes.
"""

from __future__ import annotations

import argparse
import sys

from torch_mlir import ir, passmanager

from torch_mlir_adapter import CONTEXT, check_round_trips
from tosafuzz_adapter import Failure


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
    flags = parser.parse_args()
    CONTEXT.allow_unregistered_dialects = flags.allow_unregistered_dialect
    try:
        module = ir.Module.parse(flags.input.read(), CONTEXT)
        if flags.verify_roundtrip:
            check_round_trips(module)
        passmanager.PassManager.parse(flags.pass_pipeline, CONTEXT).run(module.operation)
    except (ir.MLIRError, ValueError, Failure) as error:
        print(error, file=sys.stderr)
        return 1
    if flags.emit_bytecode:
        module.operation.write_bytecode(sys.stdout.buffer)
    else:
        print(module.operation.get_asm(print_generic_op_form=flags.mlir_print_op_generic))
    return 0


if __name__ == "__main__":
    sys.exit(main())
