"""Questions with known answers. The answers come from the standard library's parsers, never from foldout."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from random import Random
from typing import Any

from ..common.generated import name


@dataclass(frozen=True)
class Question:
    kind: str
    # What it is about, in the asker's words: an id, a name, a sentence.
    subject: str
    # A reply answers it if it holds all of these. Counts and absent facts are judged in `is_answered_by`.
    evidence: tuple[str, ...] = ()
    # For records: the field that `subject` is a value of, the field that is asked for, and the count.
    key: str = ""
    field: str = ""
    count: int = 0

    def is_answered_by(self, reply: str) -> bool:
        # A reply that found nothing quotes the query, which must not pass for evidence.
        reply = re.sub(r"(?m)^# No answer to find .*", "", reply)
        if self.kind == "count":
            number = f"(?:{self.count}|{self.count:,})"
            alone = rf"(?:^|\]\n){number}(?:\n|$)"
            beside_value = rf"\b{re.escape(self.subject)}\W{{1,4}}(?:value\W+)?{number}(?![\d%]|,\d)"
            as_total = rf'\]\n{number} lines\b|"count": {number}\b'
            return bool(re.search(f"{alone}|{beside_value}|{as_total}", reply))
        return self.kind != "absent" and all(_plain(part) in _plain(reply) for part in self.evidence)


@dataclass(frozen=True)
class Document:
    name: str
    text: str
    questions: list[Question]


def _plain(text: str) -> str:
    """Without the escapes and spacing by which replies differ."""
    return re.sub(r"\\[nrt]|[\s\\]", "", text)


def about_records(
    rng: Random, rows: list[dict[str, Any]], key: str, asked: str, group: str, amount: str
) -> Iterator[Question]:
    """Lookups of `asked` by `key`, counts by `group`, the extremes of `amount`, and missing records."""
    keys, groups = Counter(row[key] for row in rows), Counter(row[group] for row in rows)
    for row in rng.sample([row for row in rows if keys[row[key]] == 1 and row[asked]], 4):
        yield Question("lookup", str(row[key]), (str(row[key]), str(row[asked])), key, asked)
    for value in rng.sample(sorted(groups), 2):
        yield Question("count", value, key=group, count=groups[value])
    measured = [row for row in rows if row[amount] is not None]
    for op, pick in (("max", max), ("min", min)):
        best = pick(row[amount] for row in measured)
        holders = [row for row in measured if row[amount] == best]
        if len(holders) == 1:
            yield Question("extreme", op, (str(holders[0][key]), f"{best:.12g}"), key, amount)
    yield Question("absent", name(rng), key=key)


def reworded(rng: Random, sentence: str, answer: str) -> Question:
    """Asks with some of the sentence's words, shuffled and inflected, and with a word that it lacks.

    It uses no synonyms, which none of the searches that are compared would find.
    """
    words = [word for word in re.findall(r"\b[A-Za-z]{5,}\b", sentence) if word not in answer]
    chosen = rng.sample(words, min(len(words), 5))
    inflected = [
        word.removesuffix("s") if word.endswith("s") else word.replace("ing", "ed") for word in chosen
    ]
    return Question("reworded", f"what exactly is the {' '.join(inflected).lower()}", (answer,))


def about_prose(rng: Random, text: str, count: int) -> Iterator[Question]:
    """Each asks for the end of one sentence of the text's running prose."""
    prose = re.sub(r"(?s)```.*?```", "", text)
    sentences = re.findall(r"(?<=[.\n] |\n\n)[A-Z][A-Za-z,' \n]{70,200}\.(?=\s)", prose)
    for sentence in rng.sample(sorted({s for s in sentences if text.count(s) == 1}), count):
        words = sentence.split()
        yield reworded(rng, " ".join(words[:-3]), " ".join(words[-3:]))
