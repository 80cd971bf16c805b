"""One run of a collector against a replay."""

import json
import os
import shutil
import threading
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from msgspec import Struct, structs

from fixturegen.collectors import placeholders
from fixturegen.collectors.command import CollectorFailed, Command, output_of
from fixturegen.collectors.definition import Collector
from fixturegen.collectors.normalize_output import OutputNormalizer
from fixturegen.collectors.output import parse_output, without_ignored
from fixturegen.collectors.stop_timing import StopTiming
from fixturegen.findings import plural
from fixturegen.formats.text import FormatError, decode, printable, read_bytes
from fixturegen.root.module import Fixture
from fixturegen.scratch import cleaning_up_on_signals, scratch_folder
from fixturegen.serving.replies import Reply
from fixturegen.serving.server import HOST, Listeners, serving
from fixturegen.version import Version

if TYPE_CHECKING:
    from fixturegen.collectors.remote_write import Store

_SERVICES_AT_ONCE = 8
_OF_ONE_SCRAPE = ("scrape_duration_seconds", "scrape_series_added")  # Prometheus and its kin add these.
_SECONDS_OF_ROUNDING = 60  # A collector may round the time down to its interval.
_SECONDS_OF_LIVE_SAMPLES = 3600  # The oldest sample of a scrape may be this far behind the newest.


class Replayed(Struct, frozen=True):
    version: Version
    fixtures: Sequence[Fixture]
    replies: Mapping[Path, bytes | Reply] = {}  # What is served in place of the fixture at each path.


class Collected(Struct, frozen=True):
    items: list[Any] = []
    failure: str = ""  # Then there are no items.
    paths: frozenset[str] = frozenset()  # Those that it asked for.


def collect_each(collector: Collector, replays: Sequence[Replayed]) -> list[Collected]:
    """A service mostly waits, so its runs overlap. A script runs alone: it may share files."""
    abandoned = threading.Event()
    run = partial(_run_once, collector, abandoned)
    if not collector.spec.is_service or len(replays) == 1:
        return [run(replayed).collected() for replayed in replays]
    with cleaning_up_on_signals(), ThreadPoolExecutor(_SERVICES_AT_ONCE) as pool:
        try:
            runs = list(pool.map(run, replays))
        finally:
            abandoned.set()
    # Reading an output keeps Python busy, and would make the replays of the other runs answer late.
    results = [ended.collected() for ended in runs]
    # One that listens on a fixed port can only run alone.
    return [
        collect_each(collector, [replayed])[0]
        if "address already in use" in result.failure.lower()
        else result
        for replayed, result in zip(replays, results, strict=True)
    ]


def _run_once(collector: Collector, abandoned: threading.Event, replayed: Replayed) -> "_Run":
    spec = collector.spec
    with (
        scratch_folder("collector") as work,
        serving(
            replayed.fixtures,
            tls=spec.tls,
            token=spec.token,
            anonymous=spec.anonymous or 401,
            replies=replayed.replies,
            live_clock=spec.clock == "live",
            version=None if replayed.version.is_own else replayed.version,
        ) as served,
    ):
        run = _Run(collector, replayed, served, work)
        run.execute(abandoned)
    return run


class _Run:
    def __init__(self, collector: Collector, replayed: Replayed, served: Listeners, work: Path) -> None:
        self._collector, self._spec = collector, collector.spec
        self._replayed, self._served, self._work = replayed, served, work
        self._values = placeholders.values_for(collector, replayed.version, served, work)
        self._started = self._ended = time.time()
        self._stop_timing = StopTiming()
        self._store: Store | None = None
        self._printed: bytes | CollectorFailed = b""

    def execute(self, abandoned: threading.Event) -> None:
        """Run the commands. This needs the replay, and `collected` does not."""
        try:
            self._printed = self._output(abandoned)
        except CollectorFailed as failure:
            self._printed = failure
        self._ended = time.time()

    def collected(self) -> Collected:
        served = self._served
        paths = frozenset(request.path.partition("?")[0] for request in served.requests)
        try:
            return Collected(self._items(), paths=paths)
        except CollectorFailed as failure:
            hint = served.lacks_objects if served.api.component.requests else None
            return Collected(failure="\n".join(filter(None, [str(failure), hint])), paths=paths)

    def _items(self) -> list[Any]:
        if isinstance(self._printed, CollectorFailed):
            raise self._printed
        written = self._store.text() if self._store else None
        try:
            items = parse_output(decode(self._printed) if written is None or self._spec.output else written)
        except FormatError as error:
            raise CollectorFailed(f"the command's output cannot be read: {error}") from None
        ignore = (*self._spec.ignore, *(_OF_ONE_SCRAPE if self._spec.is_service else ()))
        items = self._normalizer().steady(without_ignored(items, ignore))
        if self._spec.is_service:  # How often it scraped before it stopped is a matter of chance.
            items = list({json.dumps(item, sort_keys=True): item for item in items}.values())
        return items

    def _output(self, abandoned: threading.Event) -> bytes:
        with ExitStack() as stack:
            if placeholders.uses(self._collector, "remote_write"):
                from fixturegen.collectors.remote_write import receiving  # Few collectors need its library.

                self._store = stack.enter_context(receiving())
                self._values["remote_write"] = self._store.url
            self._copy_files()
            command = self._command(abandoned)
            printed = output_of(command)
        if fault := self._unfetched(1):
            raise CollectorFailed(f"the command {fault}.")
        if self._spec.output:
            argv = [placeholders.filled(word, self._values) for word in self._spec.output]
            return output_of(structs.replace(command, title="`output`", argv=argv, pending=None))
        return printed

    def _command(self, abandoned: threading.Event) -> Command:
        env = dict(os.environ)
        env |= {name: ",".join(filter(None, (env.get(name), HOST))) for name in ("no_proxy", "NO_PROXY")}
        if self._spec.is_service:  # It may be killed, and then cannot clean up.
            env["TMPDIR"] = str(self._work)
        return Command(
            title="the command",
            argv=[placeholders.filled(word, self._values) for word in self._spec.command],
            folder=self._collector.root.path,
            env=env
            | {name: placeholders.filled(text, self._values) for name, text in self._spec.env.items()},
            work=self._work,
            timeout=self._spec.timeout,
            abandoned=abandoned,
            pending=self._pending if self._spec.is_service else None,
        )

    def _copy_files(self) -> None:
        for name in self._spec.files:
            source, copy = self._collector.folder / name, self._work / name
            copy.parent.mkdir(parents=True, exist_ok=True)
            text = placeholders.filled(placeholders.file_text(source), self._values)
            copy.write_bytes(text.encode(errors="surrogateescape"))
            shutil.copymode(source, copy)

    def _pending(self) -> str:
        scraped = {fixture.source.path.partition("?")[0] for fixture in self._replayed.fixtures}
        paths = [request.path.partition("?")[0] for request in self._served.requests]
        self._stop_timing.note(
            [path for path in paths if path.endswith(tuple(scraped))], now := time.monotonic()
        )
        unfetched = self._unfetched(self._spec.stop_after or 1)
        return unfetched or (
            "" if self._stop_timing.is_time_to_stop(now) else "had only just been sent its last reply"
        )

    def _unfetched(self, times: int) -> str:
        """Words for the first module that has not been fetched so often, if there is one."""
        for name in self._spec.module_names:
            if 0 < (count := self._served.fetches(name)) < times:
                return f"had fetched {name} only {plural(count, 'time')}, while `stop_after` is {times}"
            if count == 0:
                paths = [
                    fixture.source.path for fixture in self._replayed.fixtures if fixture.module.name == name
                ]
                of_module = f" of {name}" if len(self._spec.module_names) > 1 else ""
                asked = dict.fromkeys(
                    f"{request.method} {request.path} ({request.status})" for request in self._served.requests
                )
                instead = (
                    f"It asked for {printable(', '.join(asked))[:300]}"
                    if asked
                    else "It made no request to {url}"
                )
                return f"never got {' or '.join(paths)}{of_module}. {instead}"
        return ""

    def _normalizer(self) -> OutputNormalizer:
        listeners = placeholders.listeners_by_suffix(self._collector, self._served)
        paths = ("ca_file", "kubeconfig", "work", "remote_write")
        back = _SECONDS_OF_LIVE_SAMPLES if self._spec.clock == "live" else _SECONDS_OF_ROUNDING
        return OutputNormalizer(
            {listener.port: suffix for suffix, listener in reversed(listeners.items())},
            {path: f"{{{name}}}" for name in paths if (path := self._values.get(name))},
            (self._started - back, self._ended + _SECONDS_OF_ROUNDING),
            (read_bytes(fixture.path) for fixture in self._replayed.fixtures),
        )
