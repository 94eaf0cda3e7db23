"""An MCP server on stdio that works in its current directory, and can say how it was started.

With a file as its argument, it appends there every message that it gets.
"""

import json
import os
import sys
from pathlib import Path
from typing import Any

Json = dict[str, Any]

METHOD_NOT_FOUND = -32601
PATH_SCHEMA = {"type": "object", "properties": {"path": {"type": "string"}}, "required": ["path"]}
TOOLS = [
    {
        "name": "read",
        "description": "Reads a file of the project.",
        "inputSchema": PATH_SCHEMA,
        "annotations": {"readOnlyHint": True},
    },
    {
        "name": "rows",
        "description": "Reads a JSON file of the project as structured content.",
        "inputSchema": PATH_SCHEMA,
        "outputSchema": {"type": "object", "properties": {"rows": {"type": "array"}}, "required": ["rows"]},
        "annotations": {"readOnlyHint": True},
    },
    {"name": "touch", "description": "Makes an empty file in the project.", "inputSchema": PATH_SCHEMA},
    {
        "name": "where",
        "description": "Says how this server was started.",
        "inputSchema": {"type": "object", "properties": {}},
        "annotations": {"readOnlyHint": True},
    },
]


def text_result(text: str) -> Json:
    return {"content": [{"type": "text", "text": text}]}


class Server:
    def __init__(self, log: Path | None) -> None:
        self.log = log
        self.hello: Json = {}
        self.backlog: list[Json] = []

    def serve(self) -> None:
        while True:
            message = self.backlog.pop(0) if self.backlog else self.receive()
            if "id" in message and "method" in message:
                self.send({"id": message["id"]} | self.answer(message["method"], message.get("params", {})))

    def receive(self) -> Json:
        line = sys.stdin.readline()
        if not line:
            sys.exit()
        if self.log:
            with self.log.open("a") as log:
                log.write(line)
        message: Json = json.loads(line)
        return message

    def send(self, message: Json) -> None:
        print(json.dumps({"jsonrpc": "2.0"} | message), flush=True)

    def answer(self, method: str, params: Json) -> Json:
        match method:
            case "initialize":
                self.hello = params
                about = {"capabilities": {"tools": {}}, "serverInfo": {"name": "project", "version": "1"}}
                return {"result": {"protocolVersion": params["protocolVersion"]} | about}
            case "ping":
                return {"result": {}}
            case "tools/list":
                return {"result": {"tools": TOOLS}}
            case "tools/call":
                return {"result": self.call(params["name"], params.get("arguments") or {})}
        return {"error": {"code": METHOD_NOT_FOUND, "message": f"no method {method}"}}

    def call(self, tool: str, arguments: Json) -> Json:
        if tool == "where":
            return text_result(json.dumps(self.where()))
        if leaked := arguments.keys() & {"find", "section"}:
            return text_result(f"unknown arguments: {sorted(leaked)}") | {"isError": True}
        path = Path(arguments["path"])
        if tool == "touch":
            path.touch()
            return text_result(f"made {path}")
        if not path.exists():
            return text_result(f"there is no {path}") | {"isError": True}
        text = path.read_text()
        structured = {"structuredContent": json.loads(text)} if tool == "rows" else {}
        return text_result(text) | structured

    def where(self) -> Json:
        return {
            "directory": os.getcwd(),
            "inherited": os.environ.get("PROJECT"),
            "configured": os.environ.get("SETTING"),
            "hello": {key: self.hello.get(key) for key in ("protocolVersion", "clientInfo", "capabilities")},
            "roots": self.roots(),
        }

    def roots(self) -> list[str] | None:
        if "roots" not in self.hello.get("capabilities", {}):
            return None
        self.send({"id": "roots", "method": "roots/list"})
        while "method" in (message := self.receive()):
            self.backlog.append(message)
        return [root["uri"] for root in message["result"]["roots"]]


if __name__ == "__main__":
    Server(Path(sys.argv[1]) if sys.argv[1:] else None).serve()
