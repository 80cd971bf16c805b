"""Finding a mapping by name, in a root or among the built-in modules."""

from msgspec import structs

from fixturegen.errors import Failure
from fixturegen.mapping.builtin import builtin_modules
from fixturegen.mapping.definition import load_definition
from fixturegen.mapping.metricset import Definition
from fixturegen.root.root import Root


def definition_with(root: Root | None, name: str) -> Definition:
    """The module of that name, or else the module that has such a metricset, with only that one."""
    own = root.modules if root else {}
    builtin = {key: path for key, path in builtin_modules().items() if key not in own}
    for module in [own[name]] if name in own else () if name in builtin else own.values():
        if unreadable := [skipped for skipped in module.skipped() if skipped.path == name]:
            raise Failure(f"{name} cannot be mapped: {unreadable[0].reason}")
    if name in own or name in builtin:
        return own[name].definition if name in own else load_definition(builtin[name])
    for definition in (
        *(module.definition for module in own.values()),
        *map(load_definition, builtin.values()),
    ):
        for metricset in definition.metricsets:
            if metricset.name == name:
                sources = {metricset.source: definition.sources[metricset.source]}
                return structs.replace(definition, sources=sources, metricsets=[metricset])
    raise Failure(
        f"There is no module {name!r}, and no such metricset. "
        f"The modules are {', '.join(sorted({*own, *builtin}))}."
    )
