"""Pasting an edit into its file, as a user who follows its words would."""

import re
import textwrap


def paste(root, file, lines, place):
    path = root / file
    text = path.read_text() if path.exists() else ""
    if place == "under a first line `accept:`":
        path.parent.mkdir(exist_ok=True)
        path.write_text((text or "accept:\n") + lines + "\n")
    elif found := re.fullmatch(r"in place of the entry `(\S+)` of (\S+)", place):
        start = re.search(rf"(?m)^ +{found[2]}:", text).end()
        entry = re.compile(rf"(?m)^( +){re.escape(found[1])}:.*\n(\1 .*\n)*").search(text, start)
        path.write_text(text[: entry.start()] + textwrap.indent(lines, entry[1]) + "\n" + text[entry.end() :])
    elif found := re.fullmatch(r"under the `(\w+)` of (\S+)", place):
        start = re.search(rf"(?m)^ +{found[2]}:", text).end()
        key = re.compile(rf"(?m)^( +){found[1]}:\n").search(text, start)
        path.write_text(text[: key.end()] + textwrap.indent(lines, key[1] + "  ") + "\n" + text[key.end() :])
    elif found := re.fullmatch(r"among the `(\w+)` of its mapping", place):
        start = re.search(rf"{found[1]}: .*{{\n", text).end()
        path.write_text(f"{text[:start]}{lines}\n{text[start:]}")
    else:
        assert place.startswith("at its end"), place
        path.write_text(text + lines + "\n")
