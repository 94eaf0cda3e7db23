"""Puts each question of a document to each way of reading it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate
from pathlib import Path

from rs_bpe.bpe import openai

from ..common import commands
from ..common.client import Client
from . import shell
from .agents import Script
from .questions import Document, Question

MAX_FOLLOW_UPS = 2
# Far more than any reply takes, even on a busy machine.
PATIENCE_SECONDS = 90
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
    hung: bool = False


def tokens(text: str) -> int:
    return int(TOKENIZER.count(text))


def through_proxy(
    command: list[str],
    agent: Agent,
    document: Document,
    path: Path,
    ask: Callable[[Question], dict[str, str]] | None = None,
) -> Iterator[Trial]:
    """`ask` gives the arguments with which a question goes into the first call.

    jmunch-mcp never replies once its server sends a message of over 16 MiB, the size of its read buffer.
    """
    with Client(command, path.parent, PATIENCE_SECONDS) as client:
        try:
            outline = "" if ask else client.call("get", path=str(path))
        except TimeoutError:
            yield from (Trial(document.name, each, False, 0, 0, hung=True) for each in document.questions)
            return
        for question in document.questions:
            first = client.call("get", path=str(path), **ask(question)) if ask else outline
            yield _trial(client, agent, document, question, first)


def through_compressor(document: Document, path: Path) -> Iterator[Trial]:
    """mcp-compressor has no search. If its shortened result lacks the answer, the agent asks for it all."""
    with Client(commands.compressor("--shrinkfit"), path.parent, PATIENCE_SECONDS) as client:
        get = partial(client.call, "server_invoke_tool", tool_name="get", tool_input={"path": str(path)})
        short, whole = get(), get(full=True)
    assert whole == document.text
    first = tokens(short)
    both = first + tokens(whole)
    for question in document.questions:
        at_once = _shows(short, question)
        yield Trial(document.name, question, True, 0 if at_once else 1, first if at_once else both)


def through_file(document: Document, path: Path) -> Iterator[Trial]:
    saved = shell.SavedFile(path)
    agent, preview = partial(shell.agent, path.suffix), saved.preview()
    return (_trial(saved, agent, document, question, preview) for question in document.questions)


def through_pipe(document: Document, path: Path) -> Iterator[Trial]:
    """The data comes from a command and not from a server, so the first call is the search itself."""
    for question in document.questions:
        trial = _trial(shell.SavedFile(path), partial(shell.agent, path.suffix), document, question, "")
        yield replace(trial, follow_ups=trial.follow_ups - 1)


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
    """Full output, truncation and plain paging. Whoever has seen every page can answer anything.

    Paging's tokens run up to the page with the answer, but it counts as answered only within the follow-ups
    that the agents get.
    """
    text = document.text
    pages = [text[at : at + PAGE_CHARACTERS] for at in range(0, len(text), PAGE_CHARACTERS)]
    spent = list(accumulate(map(tokens, pages)))
    head = TOKENIZER.decode(TOKENIZER.encode(pages[0])[:TRUNCATION_TOKENS]) or ""
    for question in document.questions:
        last = next((at for at, page in enumerate(pages) if _shows(page, question)), len(pages) - 1)
        yield "the whole result", Trial(document.name, question, True, 0, spent[-1])
        yield "truncation", Trial(document.name, question, _shows(head, question), 0, TRUNCATION_TOKENS)
        yield "plain paging", Trial(document.name, question, last <= MAX_FOLLOW_UPS, last, spent[last])


def _shows(part: str, question: Question) -> bool:
    """Whether a part of the document answers. No part can give a count, an extreme or an absence."""
    return question.kind not in ("count", "extreme", "absent") and question.is_answered_by(part)
