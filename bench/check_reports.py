#!/usr/bin/env python3
"""Tries every report of a campaign as its reader would.

It runs each quoted command and compares the quoted output, runs each lit test and each
repro.sh, and checks the titles. docs/reports.md says what must hold.
"""

from __future__ import annotations

import argparse
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

MAX_TITLE = 100
SECONDS = 20
TOOLS = Path("/usr/lib/llvm-22/bin")
TRIED: Counter[str] = Counter()


def block(report: str, before: str) -> str:
    """The text of the code block that follows these words, or nothing."""
    found = re.search(before + r"\n\n(`{3,})\w*\n(.*?)\n\1\n", report, re.DOTALL)
    return found[2] + "\n" if found else ""


def run(script: str, folder: Path) -> subprocess.CompletedProcess[str]:
    limits = f"ulimit -c 0; ulimit -t {SECONDS}; set -eo pipefail\n"
    return subprocess.run(
        ["bash", "-c", limits + script],
        cwd=folder,
        capture_output=True,
        text=True,
        errors="replace",
        check=False,
    )


def faults_of_command(report: str, scratch: Path) -> Iterator[str]:
    (scratch / "test.mlir").write_text(block(report, "`test.mlir`:"))
    (scratch / "schedule.mlir").write_text(block(report, "`schedule.mlir`:"))
    succeeds = "The command succeeds" in report
    if not succeeds and "The command ends with" not in report:
        return
    command = re.search(r"^```sh\n(.*)\n", report, re.MULTILINE)
    assert command is not None
    done = run(command[1], scratch)
    quoted = block(report, "(?:and prints|this and more|of output are):")
    if (done.returncode == 0) != succeeds:
        yield "the command ends otherwise"
    elif quoted.strip() not in (done.stdout if succeeds else done.stderr):
        yield "the command prints something else"


def lit_test_passes(test: str, scratch: Path, first_opt: str = "mlir-opt") -> bool:
    """`first_opt` runs the passes under test. Any further ones only reach machine code."""
    (scratch / "lit.mlir").write_text(test)
    script = "\n".join(re.findall(r"^// RUN:(.*)", test, re.MULTILINE))
    script = re.sub(r"%mlir_(\w+)", rf"{TOOLS.parent}/lib/libmlir_\1.so", script)
    script = script.replace("%s", f"{scratch}/lit.mlir").replace("%t", f"{scratch}/parts")
    script = script.replace("mlir-opt", first_opt, 1)
    return run(script.replace("%%", "%"), scratch).returncode == 0


def faults_of_lit_test(report: str, scratch: Path, fixed: dict[str, str]) -> Iterator[str]:
    test = block(report, "until this is fixed</summary>")
    if test and lit_test_passes(test, scratch):
        yield "the lit test passes"
    backport = re.search(r"a request for a backport.*\((.+)\), so", report.replace("\\", ""))
    if test and backport and backport[1] in fixed:
        TRIED["on the fixed compiler"] += 1
        if not lit_test_passes(test, scratch, shlex.quote(fixed[backport[1]])):
            yield "the lit test fails on the fixed compiler"
    TRIED["in all"] += bool(test)


def faults_of(folder: Path, titles: Counter[str], fixed: dict[str, str]) -> Iterator[str]:
    report = (folder / "issue.md").read_text()
    title = report.split("\n")[0].removeprefix("# ").replace("\\", "")
    titles[title] += 1
    if len(title) > MAX_TITLE or titles[title] > 1:
        yield "the title is too long, or another's too"
    if "tosafuzz::" in report:
        yield "it shows our own frames"
    with tempfile.TemporaryDirectory() as scratch:
        yield from faults_of_command(report, Path(scratch))
        yield from faults_of_lit_test(report, Path(scratch), fixed)
    if (status := run("./repro.sh", folder).returncode) != 1:
        yield f"repro.sh exits with {status}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("campaign", type=Path)
    parser.add_argument("tools", nargs="*", help="a folder with the mlir-opt that has the bugs")
    parser.add_argument(
        "--fixed",
        nargs=2,
        action="append",
        default=[],
        metavar=("ID", "MLIR-OPT"),
        help="the program of a compiler that reports name as fixed",
    )
    flags = parser.parse_args()
    folders = [*flags.tools, str(TOOLS), os.environ["PATH"]]
    os.environ.update(PATH=":".join(folders), LLVM_DISABLE_SYMBOLIZATION="1")
    findings = sorted((flags.campaign / "findings").iterdir())
    titles: Counter[str] = Counter()
    faulty = 0
    for folder in findings:
        if faults := list(faults_of(folder, titles, dict(flags.fixed))):
            faulty += 1
            print(f"{folder.name}: {'; '.join(faults)}", flush=True)
    print(f"{len(findings) - faulty} of {len(findings)} reports hold")
    print("Lit tests tried: " + ", ".join(f"{count} {where}" for where, count in TRIED.items()))
    return 0 if findings and faulty == 0 else 1


if __name__ == "__main__":
    sys.exit(main())
