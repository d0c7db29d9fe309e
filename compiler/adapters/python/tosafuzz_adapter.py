"""Makes an adapter for tosafuzz out of a few functions.

docs/adapters.md describes the protocol, and examples/adapter/ has an adapter to copy.
This module needs only the standard library.
"""

from __future__ import annotations

import ctypes
import json
import mmap
import os
import re
import resource
import signal
import sys
import time
import traceback
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NoReturn

PROTOCOL = 1
Json = dict[str, Any]

# A compiler's contexts grow with every program, so a child serves only so many.
JOBS_PER_CHILD = 3000
FATAL_SIGNALS = (signal.SIGSEGV, signal.SIGBUS, signal.SIGILL, signal.SIGFPE, signal.SIGABRT)
MAX_FRAMES = 64
# With `stop_floods`, a job may write this many bytes, and a few for each byte of its text.
MAX_CHATTER = 1 << 16
_PR_SET_PDEATHSIG = 1
_SIGNATURE = re.compile(r'function_type = \((.*)\) -> (.*), sym_name = "main"')
_ELEMENT = re.compile(r"tensor<(?:[\d?*]+x)*([^,>]+)")


class Failure(Exception):
    """Ends a job with a status other than `done`. Without a message, standard error says why."""

    status = "failed"

    def __init__(self, message: str = "", **fields: object) -> None:
        super().__init__(message)
        self.fields = fields


class Unsupported(Failure):
    """The tool chain does not claim to take this. It is no finding."""

    status = "unsupported"


class Refused(Failure):
    """The program does not parse or verify."""

    status = "refused"


class Crashed(Failure):
    """A process that the adapter started has died."""

    status = "crashed"


class InvalidIR(Failure):
    """A pass left IR that does not verify."""

    status = "invalid-ir"


@dataclass
class Job:
    """One program. The fields are those of the protocol."""

    timeout: float
    text: str = ""
    passes: list[str] = field(default_factory=list)
    verify: bool = True
    round_trip: bool = False
    trace: bool = False
    folder: str = ""
    options: list[str] = field(default_factory=list)
    explain: bool = False

    @staticmethod
    def of(fields: Json) -> Job:
        return Job(**{key: fields[key] for key in fields.keys() & Job.__dataclass_fields__})

    def path(self, name: str) -> Path:
        return Path(self.folder, name)

    def signature(self) -> tuple[list[str], list[str]]:
        """The element types of the program's arguments and of its results, as MLIR spells them."""
        found = _SIGNATURE.search(self.path("program.mlir").read_text())
        assert found is not None
        return _ELEMENT.findall(found[1]), _ELEMENT.findall(found[2])

    def input_sets(self) -> Iterator[tuple[Path, list[Path]]]:
        """Each folder that is to get results, with its input files in order."""
        more = sorted(self.path("more").glob("*"), key=lambda folder: int(folder.name))
        for folder in [Path(self.folder), *more]:
            count = len(list(folder.glob("input-*.npy")))
            yield folder, [folder / f"input-{index}.npy" for index in range(count)]


Handler = Callable[[Job], Json | None]

_replies = -1
# With `stop_floods`, the file that is a child's standard error.
_chatter: int | None = None


def _write(message: Json) -> None:
    data = memoryview(json.dumps(message).encode() + b"\n")
    while data:
        data = data[os.write(_replies, data) :]


def _pass_on_chatter() -> None:
    """Standard output leads to the real standard error."""
    if _chatter is not None and os.lseek(_chatter, 0, os.SEEK_CUR) > 0:
        os.write(1, os.pread(_chatter, MAX_CHATTER // 2, 0))
        os.ftruncate(_chatter, 0)
        os.lseek(_chatter, 0, os.SEEK_SET)


def _limit_chatter(job: Job) -> None:
    if _chatter is not None:
        most = resource.getrlimit(resource.RLIMIT_FSIZE)[1]
        resource.setrlimit(resource.RLIMIT_FSIZE, (MAX_CHATTER + 4 * len(job.text), most))


def at(step: int | str) -> None:
    """Says which pass, by its index, or which phase, by its name, starts now."""
    if _progress is not None:
        _progress.step = json.dumps(step).encode()


class _Progress(ctypes.Structure):
    """What a child leaves for its parent, in memory that they share."""

    _fields_ = (
        ("answered", ctypes.c_int),
        ("step", ctypes.c_char * 128),
        ("depth", ctypes.c_int),
        ("frames", ctypes.c_void_p * MAX_FRAMES),
    )


class _Symbol(ctypes.Structure):
    """C's Dl_info."""

    _fields_ = (
        ("file", ctypes.c_char_p),
        ("base", ctypes.c_void_p),
        ("name", ctypes.c_char_p),
        ("address", ctypes.c_void_p),
    )


_progress: _Progress | None = None
_libc = ctypes.CDLL(None)


def _record_stack(number: int) -> None:
    # Python's own handlers run only when native code returns, and this never will.
    _libc.signal(number, None)
    if _progress is not None:
        _progress.depth = _libc.backtrace(_progress.frames, MAX_FRAMES)
    os.kill(os.getpid(), number)


_HANDLER = ctypes.CFUNCTYPE(None, ctypes.c_int)(_record_stack)


def _stack(progress: _Progress) -> list[str]:
    """The frames below the signal's handler. A fork has the addresses of its parent."""
    frames = []
    for address in progress.frames[: progress.depth]:
        symbol = _Symbol()
        if _libc.dladdr(ctypes.c_void_p(address), ctypes.byref(symbol)):
            frames.append(f"{os.fsdecode(symbol.file)}+{address - symbol.base:#x}")
    handler = next((i for i, frame in enumerate(frames) if "/libc.so" in frame), -1)
    return [frame for frame in frames[handler + 1 :] if "/libc.so" not in frame]


def _where(progress: _Progress) -> Json:
    return {"step": json.loads(progress.step)} if progress.step else {}


def _answer(handle: Handler, job: Job, progress: _Progress) -> Json:
    try:
        return {"status": "done", **(handle(job) or {})}
    except Failure as failure:
        return {
            "status": failure.status,
            "message": str(failure),
            **_where(progress),
            **failure.fields,
        }
    except MemoryError:
        return {"status": "hung", "message": "out of memory", **_where(progress)}
    except Exception:
        # A fault of the adapter's own is no bug of the compiler.
        return {"status": "error", "message": traceback.format_exc()}


def _work(handle: Handler, requests: int, done: int, progress: _Progress) -> NoReturn:
    # Where a job was when its time ran out tells one hang from another.
    for number in (*FATAL_SIGNALS, signal.SIGPROF):
        _libc.signal(int(number), _HANDLER)
    if _chatter is not None:
        os.dup2(_chatter, 2)
        _libc.signal(int(signal.SIGXFSZ), _HANDLER)
    for line in os.fdopen(requests, "rb"):
        for job in map(Job.of, json.loads(line)):
            progress.step = b""
            _limit_chatter(job)
            signal.setitimer(signal.ITIMER_PROF, job.timeout)
            start = time.process_time()
            reply = _answer(handle, job, progress)
            reply["seconds"] = time.process_time() - start
            signal.setitimer(signal.ITIMER_PROF, 0)
            _pass_on_chatter()
            _write(reply)
            progress.answered += 1
        os.write(done, b"+")
    os._exit(0)


class _Child:
    """A fork that runs the jobs, so that a crash does not cost a new start."""

    def __init__(self, handle: Handler) -> None:
        assert _progress is not None
        self.progress = _progress
        self.served = 0
        their_requests, requests = os.pipe()
        self.done, their_done = os.pipe()
        self.pid = os.fork()
        if self.pid == 0:
            # Or a long job would go on after a `kill -9` of tosafuzz.
            ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
            os.close(requests)
            _work(handle, their_requests, their_done, self.progress)
        os.close(their_requests)
        os.close(their_done)
        self.requests = os.fdopen(requests, "wb")

    def run(self, jobs: list[Json]) -> bool:
        """Whether it lived through them."""
        self.progress.answered = self.progress.depth = 0
        self.progress.step = b""
        self.served += len(jobs)
        self.requests.write(json.dumps(jobs).encode() + b"\n")
        self.requests.flush()
        return os.read(self.done, 1) == b"+"

    def stop(self) -> int:
        """Its exit status, or the negative of the signal that ended it."""
        self.requests.close()
        os.close(self.done)
        return os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1])


def _death(status: int, progress: _Progress, timeout: float) -> Json:
    _pass_on_chatter()
    if -status in (signal.SIGPROF, signal.SIGXFSZ):
        message = f"no answer within {timeout:g} s of CPU time"
        if -status == signal.SIGXFSZ:
            message = "it writes without end"
        reply: Json = {"status": "hung", "message": message, "stack": _stack(progress)}
    elif status >= 0:
        reply = {"status": "crashed", "message": f"exit status {status}"}
    else:
        ending = f"signal {-status} ({signal.strsignal(-status)})"
        if -status in (*FATAL_SIGNALS, signal.SIGTRAP):
            reply = {"status": "crashed", "message": ending, "stack": _stack(progress)}
        else:
            reply = {"status": "error", "message": f"stopped from outside by {ending}"}
    return reply | _where(progress)


def serve(
    handle: Handler,
    *,
    name: str,
    version: str,
    takes: str,
    commands: Callable[[Job], str] | None = None,
    stop_floods: bool = False,
    **capabilities: object,
) -> None:
    """Answers requests until standard input ends.

    `handle` does one job, and raises a Failure if it cannot. It runs in a fork of this
    process: load the tool chain before, and start its threads after. `commands` gives a
    shell script that does a job with the tool chain's own commands, for reports.
    `stop_floods` ends a job that writes on and on, long before its time is up. It limits
    every file that the job writes, so it suits only a tool chain that works in memory.
    """

    global _replies, _progress, _chatter
    if stop_floods:
        _chatter = os.memfd_create("stderr")
    # Whatever the tool chain prints must not be taken for a reply.
    sys.stdout.flush()
    _replies = os.dup(1)
    os.dup2(2, 1)
    _progress = _Progress.from_buffer(mmap.mmap(-1, ctypes.sizeof(_Progress)))
    # The first call loads a library, which a signal's handler must not.
    _libc.backtrace(_progress.frames, 1)
    greeting = {"protocol": PROTOCOL, "name": name, "version": version, "takes": takes}
    _write({**greeting, "forks": True, **capabilities})

    child = None
    for line in sys.stdin.buffer:
        request = json.loads(line)
        jobs = request["jobs"]
        if jobs and jobs[0].get("explain"):
            _write({"status": "done", "commands": commands and commands(Job.of(jobs[0]))})
            continue
        if child is not None and (request["fresh"] or child.served > JOBS_PER_CHILD):
            child.stop()
            child = None
        while jobs:
            child = child or _Child(handle)
            if child.run(jobs):
                break
            status, child = child.stop(), None
            _write(_death(status, _progress, jobs[_progress.answered]["timeout"]))
            jobs = jobs[_progress.answered + 1 :]
