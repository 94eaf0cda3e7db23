"""The documents, from 50 KB to 20 MB, each with its questions.

Ten are generated from the seed, and seven are real files from published packages.
"""

import ast
import csv
import io
import json
import re
from collections import Counter
from collections.abc import Iterator
from random import Random

from ..common import generated
from ..common.generated import name
from ..common.installed import from_npm, from_wheel
from .questions import Document, Question, about_prose, about_records, reworded

EVENTS = [
    ("leadership of the partition moved to {}", "partition leadership"),
    ("rotated the signing certificate, fingerprint {}", "signing certificate"),
    ("replica promoted after manual failover by {}", "manual failover"),
]
FACTS = [
    "Archived invoices are retained for {} before deletion.",
    "Unverified visitors receive throttled downloads through {} instead.",
    "Nightly backups get encrypted using passphrase {} during uploads.",
]


def documents(rng: Random) -> Iterator[Document]:
    for count in (100, 2_000, 40_000):
        yield tickets(rng, count)
    rows = generated.tickets(rng, 4_000)
    questions = list(about_records(rng, rows, "id", "title", "team", "views"))
    yield Document("tickets.jsonl", "".join(json.dumps(row) + "\n" for row in rows), questions)
    rows = generated.pods(rng, 2_000)
    questions = list(about_records(rng, rows, "name", "node", "phase", "restarts"))
    yield Document("pods.yaml", generated.as_yaml(rows), questions)
    for count in (1_000, 15_000, 260_000):
        yield log(rng, count)
    yield python(rng, "module.py", generated.python(rng, 200))
    yield handbook(rng)
    yield from real(rng)


def tickets(rng: Random, count: int) -> Document:
    rows, cursor, region = generated.tickets(rng, count), name(rng) * 3, name(rng)
    questions = list(about_records(rng, rows, "id", "title", "team", "views"))
    questions += [Question("beside", "next_cursor", (cursor,)), Question("beside", "served_from", (region,))]
    questions += [reworded(rng, row["title"], str(row["id"])) for row in rng.sample(rows, 2)]
    page = {"meta": {"served_from": region}, "items": rows, "next_cursor": cursor}
    return Document(f"tickets-{count}.json", json.dumps(page), questions)


def log(rng: Random, count: int) -> Document:
    lines, questions = generated.log_lines(rng, count), [Question("absent", "segfault")]
    for event, subject in EVENTS:
        at, answer = rng.randrange(count), name(rng)
        lines.insert(at, f"{lines[at][:20]} INFO [worker] {event.format(answer)}\n")
        questions.append(Question("needle", subject, (answer,)))
    for line in rng.sample([line for line in lines if " job " in line], 2):
        questions.append(Question("needle", f"job {line.split()[4]}", (line.split("] ")[1].strip(),)))
    phrase = f"took {rng.randrange(10, 90)} ms"
    questions.append(Question("count", phrase, count=sum(phrase in line for line in lines)))
    return Document(f"service-{count}.log", "".join(lines), questions)


def python(rng: Random, file_name: str, text: str) -> Document:
    """Asks for a function's signature, and for the line that its body starts with."""
    lines = text.splitlines()
    functions = [node for node in ast.walk(ast.parse(text)) if isinstance(node, ast.FunctionDef)]
    names = Counter(function.name for function in functions)
    questions = [
        Question("definition", node.name, (lines[node.lineno - 1], lines[node.body[0].lineno - 1]))
        for node in rng.sample([function for function in functions if names[function.name] == 1], 6)
    ]
    return Document(file_name, text, [*questions, Question("absent", name(rng))])


def handbook(rng: Random) -> Document:
    paragraphs, questions = generated.markdown(rng, 60).split("\n\n"), [Question("absent", "warranty")]
    for fact in FACTS:
        at, answer = (
            rng.choice([at for at, text in enumerate(paragraphs) if text.startswith("The")]),
            name(rng),
        )
        paragraphs[at] += f" {fact.format(answer)} {generated.paragraph(rng, 3)}"
        questions.append(reworded(rng, fact, answer))
    return Document("handbook.md", "\n\n".join(paragraphs), questions)


def real(rng: Random) -> Iterator[Document]:
    text = from_wheel("vega_datasets", "0.9.0", "vega_datasets/_data/cars.json")
    questions = about_records(rng, json.loads(text), "Name", "Weight_in_lbs", "Origin", "Weight_in_lbs")
    yield Document("cars.json", text, list(questions))

    text = from_wheel("vega_datasets", "0.9.0", "vega_datasets/_data/airports.csv")
    rows = [{**row, "latitude": float(row["latitude"])} for row in csv.DictReader(io.StringIO(text))]
    yield Document("airports.csv", text, list(about_records(rng, rows, "iata", "name", "state", "latitude")))

    text = from_npm("mime-db", "1.54.0", "db.json")
    types = [(key, value) for key, value in json.loads(text).items() if "extensions" in value]
    lookups = [
        Question("lookup", key, (key, f'"{value["extensions"][-1]}"')) for key, value in rng.sample(types, 5)
    ]
    yield Document("db.json", text, lookups)

    text = from_wheel("botocore", "1.20.112", "botocore/data/ec2/2016-11-15/service-2.json")
    operations = [(key, value) for key, value in json.loads(text)["operations"].items() if "output" in value]
    lookups = [
        Question("lookup", key, (value["output"]["shape"],)) for key, value in rng.sample(operations, 5)
    ]
    yield Document("service-2.json", text, [*lookups, Question("beside", "signatureVersion", ("v4",))])

    yield python(rng, "credentials.py", from_wheel("botocore", "1.20.112", "botocore/credentials.py"))

    text = from_npm("typescript", "5.4.5", "lib/lib.dom.d.ts").replace("\r\n", "\n")
    interfaces = re.findall(r"^(interface (\w+)[^\n]*\{)\n    (\w[^\n]*;)$", text, re.MULTILINE)
    definitions = [
        Question("definition", key, (line, first)) for line, key, first in rng.sample(interfaces, 6)
    ]
    yield Document("lib.dom.d.ts", text, definitions)

    text = from_npm("axios", "1.7.9", "README.md")
    yield Document("README.md", text, [*about_prose(rng, text, 5), Question("absent", "kubernetes")])
