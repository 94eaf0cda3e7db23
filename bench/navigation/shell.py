"""What a client with a shell does by itself: it saves the result, and the agent runs jq and grep on it."""

import json
import shlex
import subprocess
import sys
from pathlib import Path

from .agents import Script, over_any_records
from .questions import Question

PREVIEW_CHARACTERS = 2000
OUTPUT_CHARACTERS = 30_000
PYTHON = shlex.quote(sys.executable)
FROM_YAML = "import json, sys, yaml; json.dump(yaml.load(sys.stdin, yaml.CSafeLoader), sys.stdout)"
FROM_CSV = "import csv, json, sys; json.dump(list(csv.DictReader(sys.stdin)), sys.stdout)"
WITH_NUMBERS = 'map(map_values(if test("^-?[0-9]+[.][0-9]+$") then tonumber else . end))'
# For each kind of data, a command that prints it as JSON.
AS_JSON = {
    ".json": 'cat "$F"',
    ".jsonl": 'jq -s . "$F"',
    ".yaml": f'{PYTHON} -c "{FROM_YAML}" <"$F"',
    ".csv": f"""{PYTHON} -c "{FROM_CSV}" <"$F" | jq '{WITH_NUMBERS}'""",
}


class SavedFile:
    """Stands in for a client whose one tool is a shell."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def preview(self) -> str:
        return f"Saved to {self.path.name}. Preview:\n{self.path.read_text()[:PREVIEW_CHARACTERS]}"

    def call(self, _tool: str, /, command: str) -> str:
        script = f"F={shlex.quote(str(self.path))}; {command}"
        return subprocess.run(["bash", "-c", script], capture_output=True, text=True).stdout[
            :OUTPUT_CHARACTERS
        ]


def agent(suffix: str, question: Question, _preview: str) -> Script:
    subject = question.subject
    source = AS_JSON.get(suffix)
    if question.kind == "reworded":
        # grep is literal, so it is given the stems of the longest words, one at a time.
        words = sorted(subject.replace("what exactly", "").split(), key=len, reverse=True)
        lines = f"{source} | jq -c '.. | arrays | .[] | objects'" if source else 'cat "$F"'
        for word in words:
            stem = shlex.quote(word.removesuffix("ed"))
            yield "sh", {"command": f"{lines} | grep -n -i -F -m 10 {'' if source else '-A2'} {stem}"}
        return False
    if source:
        command = f"{source} | jq -c {shlex.quote(_program(question))}"
    elif question.kind == "count":
        command = f'grep -c -F {shlex.quote(subject)} "$F"'
    elif question.kind == "definition":
        command = f"""grep -n -E -A6 {shlex.quote(f"(def|interface) {subject}[^A-Za-z0-9_]")} "$F" """
    else:
        # Every word, in any order.
        command = 'cat -n "$F"' + "".join(f" | grep -i -F {shlex.quote(word)}" for word in subject.split())
    return not (yield "sh", {"command": command})


def _program(question: Question) -> str:
    subject = json.dumps(question.subject)
    if question.kind in ("count", "extreme"):
        return over_any_records(question)
    if question.key:
        return f".. | objects | select((.{question.key} | tostring) == {subject})"
    return f".. | objects | select(has({subject})) | {{{subject}: .[{subject}]}}"
