"""A foldout stage for vCard files: one section for each contact."""

import json
import re
import sys

CARD = re.compile(rb"^BEGIN:VCARD\r?$.*?^END:VCARD\r?$", re.MULTILINE | re.DOTALL)


def field(card: bytes, name: bytes) -> str:
    found = re.search(rb"^" + name + rb"[^:\r\n]*:(.*?)\r?$", card, re.MULTILINE)
    return found[1].decode(errors="replace") if found else ""


# Offsets are in bytes, so the text is not decoded. An empty list leaves other formats to the next stage.
parts = [
    {
        "start": card.start(),
        "end": card.end(),
        "title": field(card[0], b"FN"),
        "summary": field(card[0], b"ORG"),
    }
    for card in CARD.finditer(sys.stdin.buffer.read())
]
json.dump(parts, sys.stdout)
