"""Tell the user why the first run pauses."""

import logging

from numba.core import event

NOTICE = "costbench is compiling its trees. That takes up to a minute, once for each installation."


class CompilingNotice(event.Listener):
    """Logs the notice when this process first compiles code of ours. Loading from the cache is silent."""

    def __init__(self) -> None:
        self._is_said = False

    def on_start(self, event: event.Event) -> None:
        if not self._is_said and event.data["dispatcher"].py_func.__module__.startswith("costbench."):
            self._is_said = True
            logging.getLogger("costbench").warning(NOTICE)

    def on_end(self, event: event.Event) -> None:
        pass


def announce_compiling() -> None:
    """From now on, in this process."""
    event.register("numba:compile", CompilingNotice())
