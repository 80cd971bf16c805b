"""What a module.yml says. docs/writing-a-module.md describes each key."""

from collections.abc import Iterable
from fnmatch import fnmatchcase
from typing import Annotated, Literal

from msgspec import Meta, Struct, structs

from fixturegen.mapping.format import FORMATS, Format
from fixturegen.version import Version

NAME_PATTERN = r"^[a-z][a-z0-9_-]{0,62}\Z"
MODULE_MARK = "^"  # A field that starts with it belongs to Metricbeat's module, and not to the metricset.
KUBERNETES_COMPONENTS = (
    "kube-apiserver",
    "kube-scheduler",
    "kube-controller-manager",
    "kubelet",
    "kube-proxy",
)

Name = Annotated[str, Meta(pattern=NAME_PATTERN, description="a lower-case name such as kube-scheduler")]
Field = Annotated[
    str,
    Meta(pattern=r"^\^?[\w-]{1,100}(\.[\w-]{1,100}){0,31}\Z", description="a field such as process.cpu.sec"),
]
Port = Annotated[int, Meta(ge=1, le=65535, description="a port from 1 to 65535")]
UrlPath = Annotated[str, Meta(pattern=r"^/[!-~]*\Z", description="a path such as /metrics")]
Scale = Annotated[float, Meta(gt=0, le=1e18, description="a positive number such as 1e6")]
Schema = Annotated[int, Meta(ge=1, le=1, description="1 (a later schema needs a newer fixturegen)")]
Revision = Annotated[int, Meta(ge=1, description="a whole number")]
FileName = Annotated[str, Meta(pattern=r"^\w[\w.-]*\Z", description="the name of a file beside module.yml")]
Target = Annotated[
    str,
    Meta(
        pattern=r"^(service|pod|deployment|daemonset|statefulset)/[a-z0-9][a-z0-9.-]*\Z",
        description="an object of the manifests, such as service/coredns or pod/exporter",
    ),
]
Stability = Literal["internal", "alpha", "beta", "stable"]
WireType = Literal["counter", "gauge", "histogram", "summary"]


class Lifetime(Struct, frozen=True, kw_only=True):
    since: Version | None = None
    until: Version | None = None  # The last version that has it.

    def exists_in(self, version: Version) -> bool:
        return version.reaches(self.since or version) and (self.until or version).reaches(version)


class LabelSpec(Lifetime, frozen=True, kw_only=True):
    field: Field | None = None
    key: bool = True
    extension: bool = False


class FieldChoice(Struct, frozen=True):
    """The value of a label chooses the field. A series with any other value is dropped."""

    label: str
    fields: dict[str, Field]


class FamilyChange(Struct, frozen=True, kw_only=True):
    """What is different about one family from some version on."""

    name: str | None = None
    type: WireType | None = None
    labels: tuple[str, ...] | None = None
    stability: Stability | None = None
    field: Field | None = None
    scale: Scale | None = None


class FamilySpec(Lifetime, frozen=True, kw_only=True):
    # `boolean` and `info` are short for a gauge that is read that way. Only Go source leaves the type out.
    type: Literal["counter", "gauge", "histogram", "summary", "boolean", "info"] | None = None
    read: Literal["number", "boolean", "label", "keyword", "time", "info"] | None = None
    field: Field | None = None
    label: str | None = None
    keyword: str | None = None
    lowercase: bool = False
    by: FieldChoice | None = None
    scale: Scale = 1
    constants: dict[Field, str] = {}
    other_labels: Field | None = None
    strip_prefix: str = ""
    last_wins: bool = False

    name: str | None = None  # On the wire, where that is not the key of this entry.
    description: str = ""
    stability: Stability | None = None
    promoted: Version | None = None
    labels: tuple[str, ...] = ()
    adds_labels: dict[str, LabelSpec] = {}  # To those of its metricset. Several families may add the same.
    renamed_from: str | None = None
    optional: bool = False
    extension: bool = False
    changes: dict[Version, FamilyChange] = {}

    @property
    def wire_type(self) -> str | None:
        return "gauge" if self.type in ("boolean", "info") else self.type

    @property
    def reading(self) -> str:
        return self.read or (self.type if self.type in ("boolean", "info") else "number")

    @property
    def fields(self) -> list[str]:
        """Where its values can go."""
        if self.by:
            return [f"{self.field}.{end}" if self.field else end for end in self.by.fields.values()]
        return [self.field] if self.field else []

    @property
    def labels_read(self) -> list[str]:
        """The labels that its value or its field comes from."""
        return [label for label in (self.label, self.by and self.by.label) if label]

    def at(self, version: Version | None) -> "FamilySpec":
        """As it is in that version, or with None in the newest."""
        spec = self
        for start, change in sorted(self.changes.items()):
            if version is None or version.reaches(start):
                changed = {key: value for key, value in structs.asdict(change).items() if value is not None}
                spec = structs.replace(spec, read=spec.read or spec.reading, **changed)
        return spec

    @property
    def stages(self) -> list["FamilySpec"]:
        """As it is at first, and after each of its changes."""
        return [self, *map(self.at, sorted(self.changes))]


class MetricsetSpec(Struct, frozen=True, kw_only=True):
    labels: dict[str, LabelSpec] = {}
    shared: tuple[str, ...] = ()
    families: dict[str, FamilySpec] = {}
    description: str = ""
    namespace: str | None = None
    root_fields: Literal["none", "empty", "container"] = "none"
    constants: dict[Field, str] = {}
    blank_fields: tuple[
        Field, ...
    ] = ()  # Those to which no capture can give a value, so none waits for them.


class VersionLabel(Struct, frozen=True, kw_only=True):
    """The label of a family that holds a version."""

    family: str
    label: str = "version"


class OwnVersion(Struct, frozen=True, kw_only=True):
    """Where a program says its own version. With no family, it is the tag of its image."""

    family: str | None = None
    label: str = "version"
    kubernetes: VersionLabel | None = None  # Where it says which Kubernetes it runs on.
    tags: dict[Version, str] = {}  # The image's tag for each Kubernetes version, and those after it.
    kubeadm: dict[Version, Version] = {}  # The version that kubeadm installs with each, and those after it.


class Declaration(Lifetime, frozen=True, kw_only=True):
    """A family that the program makes only when it needs it, so that its list may lack it."""

    needs_flag: bool = False  # Or a feature gate.
    only_with: str = ""  # What the host must have, in words. With neither key, it is made on first use.


class SourceSpec(Struct, frozen=True, kw_only=True):
    """Where replies come from, and whose version they have."""

    component: Name
    port: Port | None = None
    path: UrlPath = "/metrics"
    scheme: Literal["https", "http"] = "https"
    token: bool | None = None
    format: Literal["prometheus", "summary"] = "prometheus"
    signature: tuple[str, ...] = ()
    build_info: bool = True
    version: OwnVersion | None = None
    manifests: FileName | None = None
    target: Target | None = None
    wait_for: dict[str, Lifetime] = {}
    # These two add to those of the built-in shared.yml. The last pattern that matches counts.
    name_labels: tuple[str, ...] = ()
    http_labels: tuple[str, ...] = ()
    declares: dict[str, Declaration] = {}
    declares_checked_until: Version | None = None  # Of a later version, `declares` is no evidence.


class Source(SourceSpec, frozen=True, kw_only=True):
    name: str = "metrics"  # Its key under `endpoints`, which starts the names of its raw files.

    def __str__(self) -> str:
        return f"{self.component} {self.path}"

    @property
    def reply_format(self) -> Format:
        return FORMATS[self.format]

    @property
    def wants_token(self) -> bool:
        """Unless it says, only a component of Kubernetes itself gets one."""
        is_kubernetes = self.target is None and self.version is None
        return self.scheme == "https" and (is_kubernetes if self.token is None else self.token)

    @property
    def version_family(self) -> str | None:
        """The family in which a reply should name its version."""
        if self.version:
            return self.version.family
        return "kubernetes_build_info" if self.build_info else None

    def is_same_as(self, other: "Source") -> bool:
        """Whether both are one path of one program."""
        return (self.component, self.port, self.path) == (other.component, other.port, other.path)

    def has_signature(self, families: Iterable[str]) -> bool:
        """Whether there is a family that only this source serves."""
        return any(fnmatchcase(name, pattern) for pattern in self.signature for name in families)


class MappedSourceSpec(SourceSpec, frozen=True, kw_only=True):
    """A source, with either the keys of one mapping or several metricsets."""

    labels: dict[str, LabelSpec] = {}
    shared: tuple[str, ...] = ()
    families: dict[str, FamilySpec] = {}
    metricsets: dict[Name, MetricsetSpec] = {}


class ModuleFile(Struct, frozen=True, kw_only=True):
    schema: Schema = 1
    revision: Revision = 1
    description: str = ""
    optional: bool = False
    endpoints: dict[str, MappedSourceSpec]  # The sources, by name.


class SharedFile(Struct, frozen=True, kw_only=True):
    """shared.yml: the families that several modules map alike."""

    schema: Schema = 1
    revision: Revision = 1
    name_labels: tuple[str, ...] = ()
    http_labels: tuple[str, ...] = ()
    families: dict[str, FamilySpec]
