"""Scripted agents. Each sees a question and the replies so far, and chooses its next call by fixed rules.

None of them knows the answer. The benchmark stops an agent once a reply holds it.
"""

import json
import re
from collections.abc import Generator
from typing import Any

from .questions import Question

# Yields a tool and its arguments, is sent the reply, and returns whether it concludes "there is none".
Script = Generator[tuple[str, dict[str, Any]], str, bool]


def find(question: Question) -> dict[str, str]:
    """The arguments that put the question into the first call."""
    if question.kind in ("count", "extreme") and question.key:
        return {"find": f"jq {over_any_records(question)}"}
    return {"find": f'"{question.subject}"' if question.kind == "count" else question.subject}


def foldout(question: Question, first_reply: str) -> Script:
    handle = re.findall(r"result=(\w+)", first_reply)[0]

    def read(**arguments: Any) -> tuple[str, dict[str, Any]]:
        return "read_section", {"result": handle, **arguments}

    if "# No answer to find" in first_reply and question.kind not in ("count", "extreme"):
        return True
    if question.kind in ("count", "extreme") and question.key:
        yield read(jq=f"{_path_of_records(first_reply)} | {_program(question)}")
        yield read(jq=over_any_records(question))
    elif question.kind == "count":
        yield read(search=f'"{question.subject}"', max_bytes=500)
    else:
        has_hits = " view=matches" in first_reply.partition("\n")[0]
        matches = first_reply if has_hits else (yield read(search=question.subject))
        hits = re.findall(r"^\[([\d.-]+)\]", matches, re.MULTILINE)
        if not hits:
            return True
        for hit in hits:
            yield read(section=hit)
    return False


def over_any_records(question: Question) -> str:
    """A jq program that needs no knowledge of where the records are."""
    return f'[.. | objects | select(has("{question.key}"))] | {_program(question)}'


def _program(question: Question) -> str:
    return _count(question) if question.kind == "count" else _extreme(question)


def _path_of_records(outline: str) -> str:
    """The key whose line says that it holds records, or else the top."""
    holder = re.search(r"^\[\d+\] (\w+) .* records", outline, re.MULTILINE)
    return f".{holder[1]}" if holder else "."


def _count(question: Question) -> str:
    return f"map(select(.{question.key} == {json.dumps(question.subject)})) | length"


def _extreme(question: Question) -> str:
    key, field = question.key, question.field
    return f"map(select(.{field} != null)) | {question.subject}_by(.{field}) | {{{key}, {field}}}"


def jmunch(question: Question, first_reply: str) -> Script:
    first = json.loads(first_reply)["result"]

    def call(verb: str, **arguments: Any) -> tuple[str, dict[str, Any]]:
        return f"jmunch_{verb}", {"handle": first["handle"], **arguments}

    subject, key, field = question.subject, question.key, question.field
    if first["kind"] == "tabular" and question.kind == "count":
        yield call("aggregate", op="count", group_by=key)
    elif first["kind"] == "tabular" and question.kind == "extreme":
        yield call("slice", selector=f'"{field}" = (SELECT {subject}("{field}") FROM t)')
    elif first["kind"] == "tabular" and key:
        quoted = subject.replace("'", "''")
        return not _found((yield call("slice", selector=f"\"{key}\" = '{quoted}'")))
    elif first["kind"] == "json":
        yield call("slice", selector=f"$['{subject}']")
        yield call("slice", selector=f"$..{subject}")
    elif question.kind == "count":
        yield call("search", query=subject, max_results=1000)
    else:
        # Its search is literal, so a question in other words is asked by its longest ones.
        words = sorted(subject.replace("what exactly", "").split(), key=len, reverse=True)
        hits = _found((yield call("search", query=words[0] if question.kind == "reworded" else subject)))
        if not hits and len(words) > 1:
            yield call("search", query=words[1] if question.kind == "reworded" else words[0])
        elif not hits:
            return True
        elif "line" in hits[0]:
            declared = [
                hit for hit in hits if re.search(rf"(def|interface) {re.escape(subject)}\b", hit["preview"])
            ]
            line = (declared or hits)[0]["line"]
            yield call("slice", selector=f"{line}-{line + 6}")
    return False


def _found(reply: str) -> Any:
    result = json.loads(reply).get("result")
    return result.get("results") if isinstance(result, dict) else result
