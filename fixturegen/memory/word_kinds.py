"""One letter for each word of memory, so that a regular expression can find a structure.

| Letter | The word is |
|---|---|
| `0` | Zero |
| `s` | A number from 4 to 8 |
| `n` | Another number below 2**16 |
| `p` | An address that is a multiple of 8, as a pointer to a structure is |
| `a` | Another address, as that of a string may be |
| `h` | Too high for an address, as nearly every hash is |

A heap has tens of millions of words, so Python never looks at one alone. The bytes at one place of all the
words of a piece are taken as one large integer, and those integers are combined.
"""

WORD = 8

_PIECE = 2**15  # It fits the processor's cache, and much of a heap is zeros in stretches of this size.
_ZEROS = bytes(_PIECE)

# What the bytes of a little-endian word show, one bit each.
_LOW, _SHORT, _UNALIGNED, _ABOVE_BYTE, _ADDRESS, _HIGH = (1 << bit for bit in range(6))


def _letter(flags: int) -> str:
    if flags & _HIGH:
        return "h"
    if flags & _ADDRESS:
        return "a" if flags & _UNALIGNED else "p"
    if flags & _SHORT and not flags & _ABOVE_BYTE:
        return "s"
    return "n" if flags else "0"


def _unless_zero(flag: int) -> bytes:
    return bytes([0, *[flag] * 255])


_FIRST_BYTE = bytes(
    _LOW * (byte > 0) | _SHORT * (4 <= byte <= 8) | _UNALIGNED * (byte % WORD > 0) for byte in range(256)
)
# The flags that each byte of a word gives, by its value.
_FLAGS = (_FIRST_BYTE, *map(_unless_zero, (_ABOVE_BYTE, *[_ADDRESS] * 4, _HIGH, _HIGH)))
_LETTERS = "".join(map(_letter, range(256))).encode()


def word_kinds(content: bytes | memoryview) -> bytes:
    """Return the letter of each whole word."""
    whole = memoryview(content)[: len(content) // WORD * WORD]
    return b"".join(_kinds(bytes(whole[start : start + _PIECE])) for start in range(0, len(whole), _PIECE))


def _kinds(piece: bytes) -> bytes:
    if piece == _ZEROS:
        return b"0" * (_PIECE // WORD)
    flags = 0
    for place, table in enumerate(_FLAGS):
        flags |= int.from_bytes(piece[place::WORD].translate(table), "little")
    return flags.to_bytes(len(piece) // WORD, "little").translate(_LETTERS)
