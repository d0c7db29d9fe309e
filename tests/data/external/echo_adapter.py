"""An adapter whose passes change nothing, but for those that are named after a misdeed."""

import ctypes
import os
import time
from pathlib import Path

from tosafuzz_adapter import Failure, Unsupported, at, serve

poisoned = False
watcher = os.getppid()


def handle(job):
    global poisoned
    for index, name in enumerate(job.passes):
        at(index)
        if name == "crash" or (name == "crash-if-poisoned" and poisoned):
            ctypes.string_at(0)
        elif name == "poison":
            poisoned = True
        elif name == "fail":
            raise Failure("it failed")
        elif name == "raise":
            raise KeyError("a slip of the adapter's own")
        elif name == "print":
            print("chatter", flush=True)
        elif name == "flood":
            while True:
                os.write(2, b"again and again\n")
        elif name == "kill":
            os.kill(os.getpid(), 9)
        elif name == "kill-watcher":
            os.kill(watcher, 9)
            time.sleep(0.5)
            Path(os.environ["XDG_CACHE_HOME"], "survived").touch()
        elif name not in ("hang", "crash-if-poisoned"):
            raise Unsupported(f"there is no pass {name}")
        while name == "hang":
            pass
    return {"text": job.text}


serve(handle, name="echo", version="1", takes="passes", batch=8, stop_floods=True)
