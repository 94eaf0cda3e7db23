"""The fake server's tools. Each method named `tool_*` is one; its docstring is its description."""

import itertools
import json
import os
import subprocess
import time
from concurrent.futures import Future
from pathlib import Path

from fake_call import Call, Json

NOT_READ_ONLY = {"mutate", "spawn", "die"}
STRING = {"type": "string"}
CHANGES: dict[str, Json] = {
    "own": {"inputSchema": {"type": "object", "properties": {"path": STRING, "section": STRING}}},
    "typed": {"outputSchema": {"type": "object", "properties": {"content": STRING}, "required": ["content"]}},
}


def readable(text: str | Path) -> str:
    """With an escape for each byte that is not UTF-8."""
    return os.fsencode(text).decode(errors="backslashreplace")


class Tools:
    def __init__(self, files: Path) -> None:
        self.files = files
        self.received: list[Json] = []
        self.answers: dict[int, Future[Json]] = {}
        self.request_ids = itertools.count(1)
        self.listeners: list[Call] = []

    def definitions(self) -> list[Json]:
        names = [name.removeprefix("tool_") for name in vars(Tools) if name.startswith("tool_")]
        return [
            {
                "name": name,
                "description": getattr(self, f"tool_{name}").__doc__,
                "inputSchema": {"type": "object", "properties": {"path": STRING, "text": STRING}},
                "annotations": {"readOnlyHint": name not in NOT_READ_ONLY},
            }
            | CHANGES.get(name, {})
            for name in names
        ]

    def run(self, call: Call) -> None:
        try:
            getattr(self, f"tool_{call.params['name']}", self.tool_get)(call)
        except (KeyError, OSError) as error:
            call.error(-32602, f"cannot run {call.params.get('name')}: {error!r}")

    def read(self, name: str) -> str:
        return (self.files / name).read_bytes().decode()

    def listen(self, call: Call) -> None:
        self.listeners.append(call)
        call.notify_listener(
            "notifications/subscriptions/acknowledged", {"notifications": call.params["notifications"]}
        )

    def ask(self, call: Call, request: Json) -> Json:
        """Sends the client a request, and waits for its answer."""
        request_id = next(self.request_ids)
        answer = self.answers[request_id] = Future()
        call.send(id=request_id, **request)
        return answer.result()

    def tool_get(self, call: Call) -> None:
        """Gives the file at `path`."""
        call.text(self.read(call.arguments["path"]))

    def tool_mutate(self, call: Call) -> None:
        """Like `get`, but not marked read-only."""
        self.tool_get(call)

    def tool_own(self, call: Call) -> None:
        """Like `get`, with a `section` parameter of its own."""
        self.tool_get(call)

    def tool_typed(self, call: Call) -> None:
        """Like `get`, and repeats the text as structured content."""
        text = self.read(call.arguments["path"])
        call.text(text, structuredContent={"content": text})

    def tool_echo(self, call: Call) -> None:
        """Gives back `text`."""
        call.text(call.arguments["text"])

    def tool_fail(self, call: Call) -> None:
        """Gives back `text` as a tool error."""
        call.text(call.arguments["text"], isError=True)

    def tool_verbatim(self, call: Call) -> None:
        """The bytes at `path` are the whole result."""
        result = (self.files / call.arguments["path"]).read_bytes()
        call.write(b'{"jsonrpc":"2.0","id":%s,"result":%s}\n' % (json.dumps(call.id).encode(), result))

    def tool_write(self, call: Call) -> None:
        """Writes the bytes at `path` and nothing else, with $ID replaced by the request's id."""
        output = (self.files / call.arguments["path"]).read_bytes()
        call.write(output.replace(b"$ID", json.dumps(call.id).encode()))

    def tool_received(self, call: Call) -> None:
        """Every message before this one, as JSON."""
        call.text(json.dumps(self.received[:-1]))

    def tool_process(self, call: Call) -> None:
        """The server's process id, directory and FAKE_* variables, as JSON."""
        variables = {
            name: readable(value)
            for name, value in os.environ.items()
            if name.startswith(("FAKE_", "FOLDOUT_T"))
        }
        call.text(json.dumps({"pid": os.getpid(), "cwd": readable(Path.cwd()), "env": variables}))

    def tool_wait(self, call: Call) -> None:
        """Reports progress, waits until there is a file at `path`, and gives it."""
        call.progress(1, message=call.arguments["path"])
        path = self.files / call.arguments["path"]
        while not (path.exists() and path.stat().st_size):
            time.sleep(0.02)
        self.tool_get(call)

    def tool_ask(self, call: Call) -> None:
        """Asks the client for its roots, and gives its whole answer as JSON."""
        if not call.stateless:
            call.text(json.dumps(self.ask(call, {"method": "roots/list"})))
        elif "inputResponses" not in call.params:
            requests = {"roots": {"method": "roots/list"}}
            call.result(resultType="input_required", inputRequests=requests, requestState="s" * 30_000)
        else:
            self.tool_get(call)

    def tool_notify(self, call: Call) -> None:
        """Sends the notification `method` with `params`."""
        method, params = call.arguments["method"], call.arguments.get("params", {})
        for listener in self.listeners:
            listener.notify_listener(method, params)
        if not call.stateless:
            call.send(method=method, params=params)
        call.text("sent")

    def tool_task(self, call: Call) -> None:
        """Like `get`, through a task."""
        task = {"taskId": call.arguments["path"], "status": "working"}
        if call.stateless:
            call.result(resultType="task", **task)
        else:
            call.result(task=task)

    def tool_flood(self, call: Call) -> None:
        """Sends `count` progress notices of `bytes` bytes each."""
        for done in range(call.arguments["count"]):
            call.progress(done, message="x" * call.arguments["bytes"])
        call.text("done")

    def tool_spawn(self, call: Call) -> None:
        """Starts a process that ignores SIGTERM and keeps the server's stdout open, and gives its id."""
        child = subprocess.Popen(["sh", "-c", "trap '' TERM; exec sleep 120"], stdin=subprocess.DEVNULL)
        call.text(str(child.pid))

    def tool_die(self, call: Call) -> None:
        """Exits in the middle of its reply."""
        call.write(b'{"jsonrpc":"2.0","id":')
        os._exit(3)
