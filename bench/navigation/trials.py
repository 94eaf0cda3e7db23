"""Puts each question of a document to each way of reading it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import accumulate
from pathlib import Path

from rs_bpe.bpe import openai

from ..common.client import Client
from . import shell
from .agents import Script
from .questions import Document, Question

MAX_FOLLOW_UPS = 2
TRUNCATION_TOKENS = 1000
PAGE_CHARACTERS = 20_000
TOKENIZER = openai.o200k_base()

Agent = Callable[[Question, str], Script]
Caller = Client | shell.SavedFile


@dataclass(frozen=True)
class Trial:
    document: str
    question: Question
    answered: bool
    follow_ups: int
    # Of the first reply and all that follow.
    tokens: int
    replies: tuple[str, ...] = ()


def tokens(text: str) -> int:
    return int(TOKENIZER.count(text))


def through_proxy(
    command: list[str],
    agent: Agent,
    document: Document,
    path: Path,
    ask: Callable[[Question], dict[str, str]] | None = None,
) -> Iterator[Trial]:
    """`ask` gives the arguments with which a question goes into the first call."""
    with Client(command, path.parent, patience=20) as client:
        try:
            outline = "" if ask else client.call("get", path=str(path))
        except TimeoutError:
            yield from (Trial(document.name, question, False, 0, 0) for question in document.questions)
            return
        for question in document.questions:
            first = client.call("get", path=str(path), **ask(question)) if ask else outline
            yield _trial(client, agent, document, question, first)


def through_shell(document: Document, path: Path) -> Iterator[Trial]:
    saved = shell.SavedFile(path)
    agent = partial(shell.agent, path.suffix)
    return (_trial(saved, agent, document, question, saved.preview()) for question in document.questions)


def _trial(client: Caller, agent: Agent, document: Document, question: Question, first: str) -> Trial:
    replies = [first]
    answered = question.is_answered_by(first) or _follow_up(client, agent(question, first), question, replies)
    return Trial(document.name, question, answered, len(replies) - 1, sum(map(tokens, replies)), (*replies,))


def _follow_up(client: Caller, script: Script, question: Question, replies: list[str]) -> bool:
    try:
        tool, arguments = next(script)
        while len(replies) <= MAX_FOLLOW_UPS:
            replies.append(client.call(tool, **arguments))
            if question.is_answered_by(replies[-1]):
                return True
            tool, arguments = script.send(replies[-1])
    except StopIteration as end:
        return bool(end.value) and question.kind == "absent"
    return False


def without_a_proxy(document: Document) -> Iterator[tuple[str, Trial]]:
    """Full output, truncation and plain paging. Whoever has seen every page can answer anything."""
    text = document.text
    pages = [text[at : at + PAGE_CHARACTERS] for at in range(0, len(text), PAGE_CHARACTERS)]
    spent = list(accumulate(map(tokens, pages)))
    head = TOKENIZER.decode(TOKENIZER.encode(pages[0])[:TRUNCATION_TOKENS]) or ""
    for question in document.questions:
        needs_all = question.kind in ("count", "extreme", "absent")
        holders = (at for at, page in enumerate(pages) if not needs_all and question.is_answered_by(page))
        last = next(holders, len(pages) - 1)
        in_head = not needs_all and question.is_answered_by(head)
        yield "full output", Trial(document.name, question, True, 0, spent[-1])
        yield "truncation", Trial(document.name, question, in_head, 0, TRUNCATION_TOKENS)
        yield "plain paging", Trial(document.name, question, last <= MAX_FOLLOW_UPS, last, spent[last])
