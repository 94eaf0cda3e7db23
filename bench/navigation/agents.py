"""Scripted agents. Each sees a question and the replies so far, and chooses its next call by fixed rules.

None of them knows the answer. The benchmark stops an agent once a reply holds it. All are told a question's
kind and field names, which a model would have to guess or look up.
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


def literal_terms(question: Question) -> list[str]:
    """What to ask of a search that has no stemming: the words that matter, the longest first."""
    words = question.subject.removeprefix("what exactly is the ").split()
    if question.kind == "reworded":
        words = [word.removesuffix("ed") for word in words]
    return sorted(words, key=len, reverse=True)


def jmunch(question: Question, first_reply: str) -> Script:
    """Uses SQL on a table, JSONPath on other JSON, and regexes on text."""
    first = json.loads(first_reply)["result"]

    def call(verb: str, **arguments: Any) -> tuple[str, dict[str, Any]]:
        return f"jmunch_{verb}", {"handle": first["handle"], **arguments}

    subject, key, field = question.subject, question.key, question.field
    terms, literal = literal_terms(question), re.escape(subject)
    if first["kind"] == "tabular" and question.kind == "count":
        yield call("aggregate", op="count", group_by=key)
    elif first["kind"] == "tabular" and question.kind == "extreme":
        yield call("slice", selector=f'"{field}" = (SELECT {subject}("{field}") FROM t)')
    elif first["kind"] == "tabular" and key:
        quoted = subject.replace("'", "''")
        return not _found((yield call("slice", selector=f"\"{key}\" = '{quoted}'")))
    elif first["kind"] == "tabular":
        yield call("search", query=terms[0])
    elif first["kind"] == "json":
        yield call("slice", selector=f"$..{subject}" if subject.isidentifier() else f"$['{subject}']")
    elif question.kind == "extreme":
        # It takes YAML, CSV and JSON Lines for text, in which it cannot compare numbers.
        return False
    elif question.kind == "count":
        # It counts only the lines that it returns, and a slice may return more of them than a search.
        pattern = rf"\b{key}\W+{literal}\b|,{literal}," if key else literal
        yield call("slice", selector=f"re:{pattern}", max_rows=2000)
    elif question.kind == "reworded":
        yield call("slice", selector=f"re:{_all_of(terms)}")
        yield call("slice", selector=f"re:{re.escape(terms[0])}", max_rows=10)
    else:
        pattern = rf"(def|interface) {literal}\b" if question.kind == "definition" else _all_of(terms)
        hits = _found((yield call("search", query=f"re:{pattern}")))
        if not hits:
            return True
        yield call("slice", selector=f"{hits[0]['line']}-{hits[0]['line'] + 6}")
    return False


def _all_of(terms: list[str]) -> str:
    return "^" + "".join(f"(?=.*{re.escape(term)})" for term in terms)


def _found(reply: str) -> Any:
    result = json.loads(reply).get("result")
    return result.get("results") if isinstance(result, dict) else result
