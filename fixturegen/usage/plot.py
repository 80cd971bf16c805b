"""CPU rates as a chart: a panel for each pod, and a line for each window."""

import io
import math
from collections.abc import Sequence
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from fixturegen.errors import Failure
from fixturegen.formats.snapshots import Subject
from fixturegen.formats.writing import write_whole
from fixturegen.usage.autoscaler import TOLERANCE, Autoscaler
from fixturegen.usage.counters import Span
from fixturegen.usage.quantities import duration_text
from fixturegen.usage.rates import Rate

MAX_PANELS = 6

_Lines = dict[float | None, list[Span]]


def plot_rates(rates: Sequence[Rate], autoscaler: Autoscaler | None, path: Path) -> None:
    panels: dict[Subject, _Lines] = {}
    for rate in rates:
        if rate.span and rate.subject.scope != "container":
            panels.setdefault(rate.subject, {}).setdefault(rate.requested_window, []).append(rate.span)
    if not panels:
        raise Failure("There is no rate to plot. Give more samples, or a shorter --window.")
    spans = {subject: [span for line in lines.values() for span in line] for subject, lines in panels.items()}
    busiest = sorted(panels, key=lambda subject: -max(span.cores for span in spans[subject]))[:MAX_PANELS]
    start = min(span.end - span.seconds for subject in busiest for span in spans[subject])
    figure = Figure(figsize=(10, 1.2 + 3 * len(busiest)), layout="constrained")
    if path.suffix[1:].lower() not in figure.canvas.get_supported_filetypes():
        raise Failure(f"{path}: the name must say which format to draw. End it in .png, .svg or .pdf.")
    if len(panels) > len(busiest):
        figure.suptitle(f"The {len(busiest)} busiest of {len(panels)}")
    column = figure.subplots(len(busiest), sharex=True, squeeze=False)[:, 0]
    for axes, subject in zip(column, busiest, strict=True):
        _panel(axes, subject, panels[subject], start, autoscaler if subject.scope == "pod" else None)
    column[-1].set_xlabel("seconds since the first sample")
    figure.savefig(image := io.BytesIO(), format=path.suffix[1:].lower(), dpi=110)
    write_whole(path, image.getvalue())


def _panel(axes: Axes, subject: Subject, lines: _Lines, start: float, autoscaler: Autoscaler | None) -> None:
    for window, spans in lines.items():
        label = f"{duration_text(window)} window" if window else "latest unbroken stretch"
        if autoscaler:
            low, *_, high = sorted([autoscaler.desired_replicas(span.cores) for span in spans] * 2)
            label += f": {low} replicas" if low == high else f": {low} to {high} replicas"
        axes.plot(*_points(spans, start), marker=".", label=label)
    if autoscaler:
        target, slack = autoscaler.target_cores, autoscaler.target_cores * float(TOLERANCE)
        axes.axhline(target, color="black", linestyle="--", linewidth=1, label=f"target: {target:g} cores")
        axes.axhspan(target - slack, target + slack, color="grey", alpha=0.15, label="tolerance: no scaling")
    axes.set_title(str(subject), loc="left", parse_math=False)
    axes.set_ylabel("cores")
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    axes.spines[["top", "right"]].set_visible(False)


def _points(spans: list[Span], start: float) -> tuple[list[float], list[float]]:
    """The line is broken over any time that no rate covers, as after a restart."""
    times: list[float] = []
    cores: list[float] = []
    for span in spans:
        if times and span.end - span.seconds - start > times[-1]:
            times.append(times[-1])
            cores.append(math.nan)
        times.append(span.end - start)
        cores.append(span.cores)
    return times, cores
