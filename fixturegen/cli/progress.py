"""Showing the steps of runs on standard error, and letting a signal end them in good order."""

import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import Progress, SpinnerColumn, TextColumn
from rich.text import Text

from fixturegen.runs.run import Cancelled

_LOG_EVERY = 5  # Seconds between signs of life from a long step, where there is no terminal.


class Display:
    """Finished steps scroll by. On a terminal, each run also has a line for the step that it is in."""

    def __init__(self) -> None:
        console = Console(stderr=True, highlight=False, soft_wrap=True)
        columns = SpinnerColumn(), TextColumn("{task.description}", markup=False)
        self.live = Progress(
            *columns, console=console, transient=True, disable=not console.is_terminal, redirect_stdout=False
        )
        self.cancelled = threading.Event()


class Lane:
    """The progress of one run."""

    def __init__(self, display: Display, label: str) -> None:
        self._live = display.live
        self._label = f"{label} " if label else ""
        self._task = self._live.add_task("", visible=False)
        self._text = ""
        self._last_line = 0.0

    @contextmanager
    def step(self, text: str) -> Iterator[None]:
        self._text = text
        self._live.update(self._task, description=self._label + text, visible=True)
        start = self._last_line = time.monotonic()
        mark = ("✗", "red")
        try:
            yield
            mark = ("✓", "green")
        finally:
            self._live.update(self._task, visible=False)
            took = (f" {time.monotonic() - start:.1f}s", "dim")
            self._live.console.print(Text.assemble(mark, " ", self._label, text, took))

    def detail(self, text: str) -> None:
        self._live.update(self._task, description=f"{self._label}{self._text}: {text}")
        if self._live.disable and time.monotonic() - self._last_line > _LOG_EVERY:
            self._last_line = time.monotonic()
            self.note(f"... {text}")

    def note(self, text: str) -> None:
        self._live.console.print(Text(f"  {self._label}{text}"))


@contextmanager
def showing() -> Iterator[Display]:
    """In here a signal only sets `cancelled`, so it can cut short neither a store nor a clean-up."""
    display = Display()
    received = []

    def cancel(number: int, _: object) -> None:
        received.append(number)
        display.cancelled.set()

    wanted = [signal.SIGINT, signal.SIGTERM]
    wanted += [signal.SIGHUP] if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN else []  # Respect nohup.
    handlers = {number: signal.signal(number, cancel) for number in wanted}
    try:
        if not display.live.disable:
            display.live.start()
        yield display
    except Cancelled:
        pass  # Only a signal causes it, and that is told below.
    finally:
        if not display.live.disable:
            display.live.stop()
        for number, handler in handlers.items():
            signal.signal(number, handler)
    if received:
        display.live.console.print("Interrupted. Each version is either stored whole or left as it was.")
        sys.exit(128 + received[0])
