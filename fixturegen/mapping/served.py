"""Which families a raw file serves, remembered for the life of the process.

The docs need only that of each fixture, and by then its own check has usually read it. The key is the content
itself, so a file that has changed is read again.
"""

import hashlib

from fixturegen.formats.text import decode
from fixturegen.mapping.reading import Reading
from fixturegen.mapping.schema import Source

_known: dict[tuple[str, bytes], frozenset[str]] = {}


def served_families(source: Source, data: bytes, reading: Reading | None = None) -> frozenset[str]:
    """Those with a sample. Give `reading` if the data has been read already."""
    key = source.format, hashlib.sha256(data).digest()
    if key not in _known:
        _known[key] = (reading or Reading(source, decode(data))).with_samples()
    return _known[key]
