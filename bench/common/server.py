"""A stdio MCP server with as little of its own cost as can be: `echo` a text, or `get` a file."""

import json
import sys
from pathlib import Path
from typing import Any


def tool(name: str, argument: str) -> dict[str, Any]:
    schema = {"type": "object", "properties": {argument: {"type": "string"}}}
    return {"name": name, "description": name, "inputSchema": schema, "annotations": {"readOnlyHint": True}}


def result(method: str, params: dict[str, Any]) -> dict[str, Any] | None:
    match method:
        case "initialize":
            return {
                "protocolVersion": params["protocolVersion"],
                "capabilities": {"tools": {}},
                "serverInfo": {"name": "bench", "version": "1"},
            }
        case "tools/list":
            return {"tools": [tool("echo", "text"), tool("get", "path")]}
        case "tools/call":
            arguments = params["arguments"]
            text = arguments["text"] if "text" in arguments else Path(arguments["path"]).read_bytes().decode()
            return {"content": [{"type": "text", "text": text}]}
        case "ping":
            return {}
    return None


def respond(request: dict[str, Any]) -> bytes:
    answer = result(request["method"], request.get("params", {}))
    unknown = {"error": {"code": -32601, "message": "no such method"}}
    outcome = unknown if answer is None else {"result": answer}
    return json.dumps({"jsonrpc": "2.0", "id": request["id"], **outcome}).encode()


def main() -> None:
    for line in sys.stdin.buffer:
        request = json.loads(line)
        if "id" in request and "method" in request:
            sys.stdout.buffer.write(respond(request) + b"\n")
            sys.stdout.buffer.flush()


if __name__ == "__main__":
    main()
