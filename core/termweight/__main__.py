"""The `termweight` program, which `python -m termweight` also runs."""

import atexit
import gc
import signal
import sys

from termweight.cli import main


def run() -> None:
    # Importing scikit-learn and numba makes a great many objects and no garbage. Searching them,
    # again and again and once more on exit, would take a sixth of a short command's time.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    # Until glibc has seen a large block freed, it returns freed memory to the system, and every
    # chunk's scratch arrays are paged in anew. This block is never written to, so it takes no
    # memory. After a larger one, large fits would hold a quarter more.
    bytes(6 << 20)
    # Leaving by an exception removes the drafts of the output files.
    for name in {"SIGTERM", "SIGHUP"} & set(dir(signal)):
        if signal.getsignal(stop := getattr(signal, name)) is signal.SIG_DFL:
            signal.signal(stop, lambda number, frame: sys.exit(128 + number))
    sys.exit(main())


if __name__ == "__main__":
    run()
