"""Making edits by their line numbers, as a program would."""


def paste(root, *edits):
    """The lowest is made first, so that the line numbers of the others stay true."""
    for edit in sorted(edits, key=lambda edit: -(edit["line"] or 0)):
        path = root / edit["file"]
        path.parent.mkdir(exist_ok=True)
        rows = path.read_text().splitlines(keepends=True) if path.exists() else []
        start = edit["line"] - 1 if edit["line"] else len(rows)
        head, tail = "".join(rows[:start]), "".join(rows[start:])
        assert tail.startswith(edit["replaces"])
        ending = "" if edit["replaces"] else "\n"
        path.write_text(head + edit["lines"] + ending + tail.removeprefix(edit["replaces"]))
