"""What a module.yml says. docs/writing-a-module.md describes each key."""

from fnmatch import fnmatchcase
from typing import Annotated, Literal

from msgspec import Meta, Struct, structs

from fixturegen.formats.families import Families
from fixturegen.version import Version

NAME_PATTERN = r"^[a-z][a-z0-9_-]{0,62}\Z"

Name = Annotated[str, Meta(pattern=NAME_PATTERN, description="a lower-case name such as kube-scheduler")]
Field = Annotated[
    str, Meta(pattern=r"^[\w-]{1,100}(\.[\w-]{1,100}){0,31}\Z", description="a field such as process.cpu.sec")
]
Port = Annotated[int, Meta(ge=1, le=65535, description="a port from 1 to 65535")]
UrlPath = Annotated[str, Meta(pattern=r"^/[!-~]*\Z", description="a path such as /metrics")]
Scale = Annotated[float, Meta(gt=0, le=1e18, description="a positive number such as 1e6")]
Schema = Annotated[int, Meta(ge=1, le=1, description="1 (a later schema needs a newer fixturegen)")]


class Lifetime(Struct, frozen=True, kw_only=True):
    since: Version | None = None
    until: Version | None = None  # The last version that has it.
    extension: bool = False

    def exists_in(self, version: Version) -> bool:
        return (self.since or version) <= version <= (self.until or version)


class LabelSpec(Lifetime, frozen=True, kw_only=True):
    field: Field | None = None
    key: bool = True


class FamilySpec(Lifetime, frozen=True, kw_only=True):
    type: Literal["counter", "gauge", "histogram", "summary", "boolean", "info"]
    field: Field | None = None
    description: str = ""
    stability: Literal["internal", "alpha", "beta", "stable"] | None = None
    promoted: Version | None = None
    labels: tuple[str, ...] = ()
    scale: Scale = 1
    renamed_from: str | None = None
    optional: bool = False

    @property
    def wire_type(self) -> str:
        return "gauge" if self.type in ("boolean", "info") else self.type


class Endpoint(Struct, frozen=True, kw_only=True):
    component: Name
    port: Port | None = None
    path: UrlPath = "/metrics"
    scheme: Literal["https", "http"] = "https"
    format: Literal["prometheus", "summary"] = "prometheus"
    signature: tuple[str, ...] = ()
    build_info: bool = True
    labels: dict[str, LabelSpec] = {}
    shared: tuple[str, ...] = ()
    families: dict[str, FamilySpec] = {}

    def __str__(self) -> str:
        return f"{self.component} {self.path}"

    def label_field(self, label: str) -> str:
        return self.labels[label].field or label

    @property
    def key_fields(self) -> list[str]:
        return sorted({self.label_field(label) for label, spec in self.labels.items() if spec.key})

    def wire_name(self, name: str, families: Families) -> str | None:
        """The name under which a documented family is served, if it is."""
        if name in families:
            return name
        old = self.families[name].renamed_from
        return old if old in families and old not in self.families else None

    def signed(self, families: Families) -> bool:
        """Whether there is a family that only this endpoint serves."""
        return any(fnmatchcase(name, pattern) for pattern in self.signature for name in families)

    def without_extensions(self) -> "Endpoint":
        return structs.replace(
            self,
            labels={label: spec for label, spec in self.labels.items() if not spec.extension},
            families={name: spec for name, spec in self.families.items() if not spec.extension},
        )


class Definition(Struct, frozen=True, kw_only=True):
    schema: Schema = 1
    description: str = ""
    endpoints: dict[str, Endpoint]  # By the prefix of their fixtures' names.


class Shared(Struct, frozen=True, kw_only=True):
    """shared.yml: the families that several modules map alike."""

    schema: Schema = 1
    families: dict[str, FamilySpec]
