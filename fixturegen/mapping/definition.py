"""Loading a module.yml: what it takes from shared.yml, and the rules that span several keys."""

import pickle
import re
from collections.abc import Iterator, Mapping
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path

from msgspec import Struct, structs

from fixturegen.formats.document import MAX_YAML_BYTES, Document, Keys
from fixturegen.formats.text import naming, read_bytes
from fixturegen.mapping.builtin import BUILTIN, PREBUILT, builtin_modules
from fixturegen.mapping.metricset import Definition, Metricset, default_namespace
from fixturegen.mapping.schema import (
    NAME_PATTERN,
    FamilySpec,
    Lifetime,
    MappedSourceSpec,
    ModuleFile,
    SharedFile,
    Source,
    SourceSpec,
)

_Mistakes = Iterator[tuple[Keys, str]]
_PARTS = ("bucket", "percentile", "count", "sum")
_PICKLE = f"{PREBUILT}/definitions.pickle"


class _Loaded(Struct):
    """By the files' content. So an edit is never missed, and a copy of a built-in module is not parsed."""

    definitions: dict[tuple[str, bytes, bytes], Definition] = {}
    shared: dict[bytes, SharedFile] = {}


def load_definition(path: Path, modules: Path | None = None) -> Definition:
    """`modules` is the folder with shared.yml, if that is not the one above the module's."""
    modules = modules or path.parent.parent
    with naming(path):
        key = path.parent.name, read_bytes(path, MAX_YAML_BYTES), shared_path(modules).read_bytes()
    if key not in (definitions := _loaded().definitions):
        definitions[key] = _load_definition(path, modules)
    return definitions[key]


def builtin_source(module: str, source: Source) -> Source | None:
    """Return the same source in the built-in module of that name. It may know more than a root's copy."""
    return next((found for found in _builtin_sources(module) if found.is_same_as(source)), None)


@cache
def _builtin_sources(module: str) -> list[Source]:
    path = builtin_modules().get(module)
    return list(load_definition(path).sources.values()) if path else []


def _load_definition(path: Path, modules: Path) -> Definition:
    document = Document(path, ModuleFile)
    sources = document.value.endpoints
    uses_shared = any(
        source.shared or any(spec.shared for spec in source.metricsets.values())
        for source in sources.values()
    )
    shared = load_shared(modules).families if uses_shared else {}

    def note(place: Keys, mistakes: _Mistakes) -> None:
        for keys, message in mistakes:
            if not document.has_mistake((*place, *keys)):
                document.mistake((*place, *keys), message)

    if not sources and not document.has_mistake(("endpoints",)):
        document.mistake(("endpoints",), "declare at least one endpoint.")
    metricsets: list[Metricset] = []
    for source_name, source in sources.items():
        place: Keys = ("endpoints", source_name)
        if not re.match(NAME_PATTERN, source_name):
            document.mistake(place, "this key starts the names of files: use a lower-case word.")
        note(place, _source_mistakes(source))
        for metricset in _metricsets(path.parent.name, source_name, source):
            inner = (*place, "metricsets", metricset.name) if metricset.named else place
            if metricset.named and any(other.name == metricset.name for other in metricsets):
                document.mistake(inner, "another endpoint has a metricset of this name.")
            for pattern in metricset.shared:
                if not any(fnmatchcase(name, pattern) for name in shared):
                    document.mistake((*inner, "shared"), f"no family in shared.yml matches {pattern}.")
            metricsets.append(_with_shared(metricset, shared, source))
            note(inner, _metricset_mistakes(metricsets[-1]))
    declared = document.checked()
    return Definition(
        description=declared.description,
        revision=declared.revision,
        optional=declared.optional,
        sources={
            name: Source(name=name, **{key: getattr(source, key) for key in SourceSpec.__struct_fields__})
            for name, source in sources.items()
        },
        metricsets=metricsets,
    )


def shared_path(modules: Path) -> Path:
    """The shared.yml that lies beside the modules, or else the built-in one."""
    path = modules / "shared.yml"
    return path if path.is_file() else BUILTIN / "modules/shared.yml"


def load_shared(modules: Path) -> SharedFile:
    path = shared_path(modules)
    if (content := path.read_bytes()) not in (shared := _loaded().shared):
        shared[content] = Document(path, SharedFile).checked()
    return shared[content]


def write_loaded(folder: Path) -> None:
    """Write all that was loaded below a folder that stands for the package's root, in a wheel."""
    (folder / _PICKLE).write_bytes(pickle.dumps(_loaded(), protocol=5))


@cache
def _loaded() -> _Loaded:
    return pickle.loads(path.read_bytes()) if (path := BUILTIN / _PICKLE).exists() else _Loaded()


def _metricsets(module: str, source_name: str, source: MappedSourceSpec) -> Iterator[Metricset]:
    for name, spec in source.metricsets.items():
        keys = structs.asdict(structs.replace(spec, namespace=spec.namespace or default_namespace(name)))
        yield Metricset(name=name, source=source_name, named=True, **keys)
    if not source.metricsets:
        mapping = {key: getattr(source, key) for key in ("labels", "shared", "families")}
        yield Metricset(name=module, source=source_name, root_fields="empty", **mapping)


def _with_shared(metricset: Metricset, shared: Mapping[str, FamilySpec], source: SourceSpec) -> Metricset:
    taken = {
        # The versions in shared.yml are Kubernetes', so they do not apply to a program with its own.
        name: structs.replace(spec, stability=None, changes={}) if source.version else spec
        for pattern in metricset.shared
        for name, spec in shared.items()
        if fnmatchcase(name, pattern)
    }
    names = tuple(name for name in taken if name not in metricset.families)
    families = taken | metricset.families
    added = {label: spec for family in families.values() for label, spec in family.adds_labels.items()}
    return structs.replace(metricset, shared=names, families=families, labels=added | metricset.labels)


def _source_mistakes(source: MappedSourceSpec) -> _Mistakes:
    if source.metricsets and (source.labels or source.shared or source.families):
        yield ("metricsets",), "move the endpoint's labels, shared and families into one of its metricsets."
    if source.manifests and not source.target:
        yield ("target",), "it is missing. Name the object to scrape, such as service/exporter."
    if source.target and not source.manifests:
        yield ("manifests",), "it is missing. Name the file that deploys the target."
    if source.token and source.scheme != "https":
        yield ("token",), "a token is sent only over https."


def _metricset_mistakes(metricset: Metricset) -> _Mistakes:
    if not metricset.families:
        yield ("families",), "declare at least one family."
    for name, family in metricset.families.items():
        for key, message in _family_mistakes(family):
            yield ("families", name, key), message
        documented = {label: None for stage in family.stages for label in stage.labels}
        if unknown := [
            label for label in documented if label not in (*metricset.labels, *family.labels_read)
        ]:
            owner = "metricset" if metricset.named else "endpoint"
            yield ("families", name, "labels"), f"add {', '.join(unknown)} to the labels of the {owner}."
        yield from _backwards(("families", name), family)
    for label, spec in metricset.labels.items():
        yield from _backwards(("labels", label), spec)
    starts = {start for family in metricset.families.values() for start in family.changes}
    for stage in (metricset, *map(metricset.at, starts)):
        yield from clashes(stage)


def _family_mistakes(family: FamilySpec) -> Iterator[tuple[str, str]]:
    reading = family.reading
    if family.type is None:
        yield "type", "it is missing."
    elif family.read and family.type in ("boolean", "info") and family.read != family.type:
        yield "read", f"`type: {family.type}` already says how it is read. Say `type: gauge`."
    elif reading not in ("number", "info") and family.wire_type != "gauge":
        yield "read", f"only a gauge can be read as a {reading}."
    if reading != "info" and not family.fields:
        yield "field", "it is missing."
    if reading == "info" and family.fields:
        yield "field", "an info family has only its labels, and no field."
    for key in ("label", "keyword"):
        if reading == key and getattr(family, key) is None:
            yield key, f"it is missing, and `read: {key}` needs it."
        if reading != key and getattr(family, key) is not None:
            yield key, f"it is used only with `read: {key}`."


def _backwards(keys: Keys, lifetime: Lifetime) -> _Mistakes:
    if lifetime.since and lifetime.until and not lifetime.until.reaches(lifetime.since):
        yield (*keys, "until"), f"{lifetime.until} is before since, {lifetime.since}."


def clashes(metricset: Metricset) -> _Mistakes:
    """A dot is nesting, so no field can be both a value and the parent of another."""
    labels = {metricset.label_field(label): ("labels", label) for label in metricset.labels}
    families = {
        field: ("families", name) for name, spec in metricset.families.items() for field in spec.fields
    }
    # These are objects already, and another field may join their parts.
    objects = {
        field
        for spec in metricset.families.values()
        if spec.type in ("histogram", "summary", None) and spec.reading == "number"
        for field in spec.fields
    }
    owners = families | labels
    for field in families.keys() & labels.keys():
        yield (*families[field], "field"), f"{field} is also the field of the label {labels[field][1]}."
    for field, keys in owners.items():
        for parent in filter(owners.__contains__, parents(field)):
            if parent not in objects or field[len(parent) + 1 :].partition(".")[0] in _PARTS:
                yield (*keys, "field"), f"{field} lies inside {parent}, the field of {owners[parent][1]}."


def parents(field: str) -> list[str]:
    return [field[:index] for index, character in enumerate(field) if character == "."]
