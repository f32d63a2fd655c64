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
    # Leaving by an exception removes the drafts of the output files.
    for name in {"SIGTERM", "SIGHUP"} & set(dir(signal)):
        if signal.getsignal(stop := getattr(signal, name)) is signal.SIG_DFL:
            signal.signal(stop, lambda number, frame: sys.exit(128 + number))
    sys.exit(main())


if __name__ == "__main__":
    run()
