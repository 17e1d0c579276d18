"""Ties a child process's life to its parent's."""

import os
import signal
import threading
import time

_POLL_SECONDS = 0.2


def end_with(parent: int) -> None:
    """Sends this process SIGTERM once its parent is gone, even if that was killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(_POLL_SECONDS)
        os.kill(os.getpid(), signal.SIGTERM)

    threading.Thread(target=watch, daemon=True).start()
