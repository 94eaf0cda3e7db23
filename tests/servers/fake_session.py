"""The protocol side of the fake server: one client's session."""

import argparse
import json
import os
import threading
import time
from collections.abc import Callable
from pathlib import Path

from fake_call import Call, Json, Write
from fake_tools import Tools

STATELESS = "2026-07-28"
CAPABILITIES = {
    "tools": {"listChanged": True},
    "resources": {"subscribe": True},
    "prompts": {"listChanged": True},
    "completions": {},
    "logging": {},
}
PAGE = 5
INFO = {"name": "fake", "version": "1"}


class Options(argparse.Namespace):
    files: Path
    stateless: bool
    fragile: bool
    paged: bool
    empty_cursor: str | None
    list_gate: str | None
    mute: bool
    tools: list[Json]
    http: str | None
    oauth: bool
    tls: Path | None
    conformance: bool


class Session:
    def __init__(self, options: Options) -> None:
        self.options = options
        self.tools = Tools(options.files)
        self.greeted = False

    def receive(self, message: Json, write: Write) -> None:
        self.tools.received.append(message)
        if self.options.mute:
            return
        if "method" not in message:
            self.tools.answers.pop(message["id"]).set_result(message)
        elif "id" in message:
            call = Call(message["id"], message.get("params") or {}, write, self.options.stateless)
            self.request(message["method"], call)

    def request(self, method: str, call: Call) -> None:
        if self.options.fragile and not self.greeted and method != "initialize":
            os._exit(1)
        version = call.meta.get("io.modelcontextprotocol/protocolVersion")
        if call.stateless and version != STATELESS:
            call.error(-32022, "unsupported version", data={"supported": [STATELESS], "requested": version})
        elif handler := self.handlers(call.stateless).get(method):
            try:
                handler(call)
            except (KeyError, OSError) as error:
                call.error(-32602, repr(error))
        else:
            call.error(-32601, "method not found")

    def handlers(self, stateless: bool) -> dict[str, Callable[[Call], None]]:
        files = self.options.files
        handlers: dict[str, Callable[[Call], None]] = {
            "tools/list": self.list_tools,
            "tools/call": lambda call: threading.Thread(
                target=self.tools.run, args=[call], daemon=True
            ).start(),
            "resources/list": lambda call: call.cacheable(
                resources=[
                    {"uri": f"fake:///{path.name}", "name": path.name} for path in sorted(files.iterdir())
                ]
            ),
            "resources/templates/list": lambda call: call.cacheable(
                resourceTemplates=[{"uriTemplate": "fake:///{name}", "name": "file"}]
            ),
            "resources/read": self.read_resource,
            "prompts/list": lambda call: call.cacheable(prompts=[{"name": "quote"}]),
            "prompts/get": self.get_prompt,
            "completion/complete": lambda call: call.result(completion={"values": []}),
            "vendor/mirror": lambda call: call.send(id=call.id, result=call.params),
        }
        if stateless:
            return handlers | {
                "server/discover": lambda call: call.cacheable(
                    supportedVersions=[STATELESS],
                    capabilities=CAPABILITIES,
                    _meta={"io.modelcontextprotocol/serverInfo": INFO},
                ),
                "subscriptions/listen": self.tools.listen,
                "tasks/get": lambda call: call.result(
                    taskId=call.params["taskId"], status="completed", result=self.task_result(call)
                ),
            }
        empty = ["ping", "logging/setLevel", "resources/subscribe", "resources/unsubscribe"]
        handlers |= dict.fromkeys(empty, lambda call: call.result())
        return handlers | {
            "initialize": self.initialize,
            "tasks/result": lambda call: call.result(
                **self.task_result(call),
                _meta={"io.modelcontextprotocol/related-task": {"taskId": call.params["taskId"]}},
            ),
        }

    def initialize(self, call: Call) -> None:
        self.greeted = True
        call.result(
            protocolVersion=call.params["protocolVersion"], capabilities=CAPABILITIES, serverInfo=INFO
        )

    def list_tools(self, call: Call) -> None:
        tools = self.tools.definitions() + self.options.tools
        if self.options.list_gate:
            gate = self.options.files / self.options.list_gate
            while not (gate.exists() and gate.stat().st_size):
                time.sleep(0.02)
            tools += json.loads(gate.read_text())
        empty = self.options.empty_cursor
        cursor = call.params.get("cursor", "0")
        if cursor == "" and empty == "is-refused":
            call.error(-32602, "invalid cursor")
            return
        start = int(cursor or (PAGE if empty == "leads-on" else 0))
        end = start + PAGE if self.options.paged else len(tools)
        if end < len(tools):
            more = {"nextCursor": "" if end == PAGE and empty == "leads-on" else str(end)}
        else:
            more = {"nextCursor": ""} if empty in ("starts-again", "is-refused") else {}
        call.cacheable(tools=tools[start:end], **more)

    def read_resource(self, call: Call) -> None:
        uri = call.params["uri"]
        path = self.options.files / uri.removeprefix("fake:///")
        if uri.startswith("fake:///") and path.is_file():
            call.cacheable(contents=[{"uri": uri, "text": self.tools.read(path.name)}])
        else:
            call.error(-32002, "resource not found")

    def get_prompt(self, call: Call) -> None:
        texts = ["Review this.", self.tools.read(call.arguments["path"])]
        call.result(messages=[{"role": "user", "content": {"type": "text", "text": text}} for text in texts])

    def task_result(self, call: Call) -> Json:
        """A task's id is the name of the file that it reads."""
        return {"content": [{"type": "text", "text": self.tools.read(call.params["taskId"])}]}
