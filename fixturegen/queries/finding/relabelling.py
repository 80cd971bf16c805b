"""Relabelling rules that keep or drop series by name, as Prometheus and its operator write them."""

import json
import re
from collections.abc import Collection, Iterator
from typing import Any

import re2

from fixturegen.queries.finding.documents import Text, mappings_in, text_of
from fixturegen.queries.needs.patterns import spellings


def action_of(rule: dict[str, Any]) -> str:
    return text_of(rule.get("action")).lower()


def source_labels(rule: dict[str, Any]) -> list[Any]:
    labels = rule.get("source_labels") or rule.get("sourceLabels")
    return labels if isinstance(labels, list) else []


def name_pattern(rule: dict[str, Any]) -> Text | None:
    """Return the pattern of a rule that keeps or drops by the name alone, if Prometheus would take it."""
    pattern = rule.get("regex")
    if action_of(rule) not in ("keep", "drop") or source_labels(rule) != ["__name__"] or "if" in rule:
        return None
    return pattern if isinstance(pattern, Text) and "{{" not in pattern and _is_pattern(pattern) else None


def scraped_path(job: dict[str, Any]) -> str:
    rules = (*mappings_in(job.get("relabel_configs")), *mappings_in(job.get("relabelings")))
    for rule in rules:
        if "__metrics_path__" in (rule.get("target_label"), rule.get("targetLabel")):
            return text_of(rule.get("replacement"))
    return text_of(job.get("metrics_path") or job.get("path"))


def kept_names(pattern: str, known: Collection[str]) -> Iterator[str]:
    """Yield those of its alternatives that some version has: a name, or a selector for a wildcard."""
    for spelling in spellings(pattern):
        if spelling in known:
            yield spelling
        elif (start := re.fullmatch(r"(\w+_\w*)\.[*+]", spelling)) and any(
            it.startswith(start[1]) for it in known
        ):
            yield f"{{__name__=~{json.dumps(spelling)}}}"


def _is_pattern(text: str) -> bool:
    options = re2.Options()
    options.log_errors = False
    try:
        re2.compile(str(text), options)
    except re2.error:
        return False
    return True
