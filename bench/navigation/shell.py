"""What a client with a shell does by itself: it saves the result, and the agent runs jq and grep on it.

This is the shell at its best. The preview is Claude Code's, the shortest of any client's. The agent knows the
format, never gets a command wrong, and prints only the field or the sentence that it wants.
"""

import json
import shlex
import subprocess
import sys
from pathlib import Path

from .agents import Script, literal_terms, over_any_records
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
AS_SENTENCES = r"""tr '\n' ' ' <"$F" | sed 's/[.] /.\n/g'"""


class SavedFile:
    """Stands in for a client whose one tool is a shell."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def preview(self) -> str:
        return f"Saved to {self.path.name}. Preview:\n{self.path.read_text()[:PREVIEW_CHARACTERS]}"

    def call(self, _tool: str, /, command: str) -> str:
        script = f"F={shlex.quote(str(self.path))}; {command}"
        done = subprocess.run(["bash", "-c", script], capture_output=True, text=True)
        # A broken command prints nothing, which must not pass for "there is none".
        assert not done.stderr, f"{command}: {done.stderr}"
        return done.stdout[:OUTPUT_CHARACTERS]


def agent(suffix: str, question: Question, _preview: str) -> Script:
    subject, terms = question.subject, literal_terms(question)
    source = AS_JSON.get(suffix)
    if question.kind == "reworded":
        lines = f"{source} | jq -c '.. | arrays | .[] | objects'" if source else AS_SENTENCES
        yield "sh", {"command": lines + _with_all(terms)}
        yield "sh", {"command": f"{lines}{_with_all(terms[:1])} | sed -n 1,10p"}
        return False
    if source:
        command = f"{source} | jq -c {shlex.quote(_program(question))}"
    elif question.kind == "count":
        command = f'grep -c -F {shlex.quote(subject)} "$F"'
    elif question.kind == "definition":
        command = f"""grep -n -E -A6 {shlex.quote(f"(def|interface) {subject}[^A-Za-z0-9_]")} "$F" """
    else:
        command = 'cat -n "$F"' + _with_all(terms)
    return not (yield "sh", {"command": command})


def _with_all(terms: list[str]) -> str:
    """The end of a pipeline that keeps the lines with every term, in any order."""
    return "".join(f" | grep -i -F {shlex.quote(term)}" for term in terms)


def _program(question: Question) -> str:
    subject = json.dumps(question.subject)
    if question.kind in ("count", "extreme"):
        return over_any_records(question)
    if question.key:
        fields = ", ".join(filter(None, [question.key, question.field]))
        return f".. | objects | select((.{question.key} | tostring) == {subject}) | {{{fields}}}"
    return f".. | objects | select(has({subject})) | {{{subject}: .[{subject}]}}"
