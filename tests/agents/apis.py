"""The four model APIs: where a request holds the tools' results, and how a reply is streamed."""

import json
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

Json = dict[str, Any]

LAST_WORDS = "All done."


@dataclass(frozen=True)
class Call:
    """A model's call of an MCP tool, or with no server, of one of the agent's own."""

    server: str | None
    tool: str
    arguments: Json
    # Where the model writes scripts: what it does with `result`.
    script: str = "text(result.content[0].text);"

    def name(self, form: str) -> str:
        """`form` is how the agent names an MCP tool."""
        return form.format(server=self.server, tool=self.tool) if self.server else self.tool


class Api(ABC):
    path: str

    def offers_tools(self, request: Json) -> bool:
        """False for a request on the side, such as one for a title."""
        return bool(request.get("tools"))

    @abstractmethod
    def results(self, request: Json) -> list[str]:
        """What the tools have answered so far, in order."""

    @abstractmethod
    def calling(self, call_id: str, call: Call) -> str:
        """The event stream of a turn that calls a tool."""

    @abstractmethod
    def ending(self) -> str:
        """The event stream of the last turn."""


def text_of(content: str | list[Json]) -> str:
    if isinstance(content, str):
        return content
    return "\n".join(block.get("text", "") for block in content)


def named_events(*events: Json) -> str:
    return "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)


def plain_events(*events: Json) -> str:
    return "".join(f"data: {json.dumps(event)}\n\n" for event in events)


class Messages(Api):
    """Anthropic's."""

    path = "/v1/messages"

    def results(self, request: Json) -> list[str]:
        contents = [message["content"] for message in request["messages"]]
        blocks = [block for content in contents if isinstance(content, list) for block in content]
        return [text_of(block["content"]) for block in blocks if block["type"] == "tool_result"]

    def calling(self, call_id: str, call: Call) -> str:
        block = {"type": "tool_use", "id": call_id, "name": call.name("mcp__{server}__{tool}"), "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call.arguments)}
        return self.turn(f"message_{call_id}", block, delta, "tool_use")

    def ending(self) -> str:
        delta = {"type": "text_delta", "text": LAST_WORDS}
        return self.turn("message_last", {"type": "text", "text": ""}, delta, "end_turn")

    def turn(self, message_id: str, block: Json, delta: Json, stop_reason: str) -> str:
        usage = {"input_tokens": 10, "output_tokens": 1}
        message = {"id": message_id, "type": "message", "role": "assistant", "model": "mock", "content": []}
        return named_events(
            {"type": "message_start", "message": message | {"stop_reason": None, "usage": usage}},
            {"type": "content_block_start", "index": 0, "content_block": block},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": {"stop_reason": stop_reason}, "usage": usage},
            {"type": "message_stop"},
        )


class Responses(Api):
    """OpenAI's, with plain calls."""

    path = "/v1/responses"

    def offers_tools(self, request: Json) -> bool:
        # Codex asks nothing on the side, and in code mode it lists its tools in `input`.
        return True

    def results(self, request: Json) -> list[str]:
        items = [item for item in request["input"] if item.get("type", "").endswith("_output")]
        return [text_of(item["output"]) for item in items]

    def calling(self, call_id: str, call: Call) -> str:
        tool = {"namespace": f"mcp__{call.server}", "name": call.tool}
        arguments = json.dumps(call.arguments)
        return self.turn({"type": "function_call", "call_id": call_id, "arguments": arguments} | tool)

    def ending(self) -> str:
        content = [{"type": "output_text", "text": LAST_WORDS}]
        return self.turn({"type": "message", "role": "assistant", "id": "last", "content": content})

    def turn(self, item: Json) -> str:
        usage = {"input_tokens": 10, "output_tokens": 1, "total_tokens": 11}
        return named_events(
            {"type": "response.created", "response": {"id": "response"}},
            {"type": "response.output_item.done", "item": item},
            {"type": "response.completed", "response": {"id": "response", "usage": usage}},
        )


class ResponsesWithScripts(Responses):
    """OpenAI's, in Codex's code mode: the model calls tools from JavaScript."""

    def calling(self, call_id: str, call: Call) -> str:
        # Without the pragma, a script that a busy machine delays is reported as still running.
        script = (
            '// @exec: {"yield_time_ms": 120000}\n'
            f"const result = await tools.mcp__{call.server}__{call.tool}({json.dumps(call.arguments)});\n"
            f"{call.script}"
        )
        return self.turn({"type": "custom_tool_call", "call_id": call_id, "name": "exec", "input": script})


class GenerateContent(Api):
    """Google's."""

    path = ":streamGenerateContent"

    def results(self, request: Json) -> list[str]:
        parts = [part for content in request["contents"] for part in content["parts"]]
        responses = [part["functionResponse"]["response"] for part in parts if "functionResponse" in part]
        return [response.get("output") or response["error"] for response in responses]

    def calling(self, call_id: str, call: Call) -> str:
        function = {"id": call_id, "name": call.name("mcp_{server}_{tool}"), "args": call.arguments}
        return self.turn({"functionCall": function, "thoughtSignature": "c2ln"})

    def ending(self) -> str:
        return self.turn({"text": LAST_WORDS})

    def turn(self, part: Json) -> str:
        candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP", "index": 0}
        usage = {"promptTokenCount": 10, "candidatesTokenCount": 1, "totalTokenCount": 11}
        return plain_events({"candidates": [candidate], "usageMetadata": usage})


class ChatCompletions(Api):
    """OpenAI's older one, which most other providers copy."""

    path = "/v1/chat/completions"

    def results(self, request: Json) -> list[str]:
        return [text_of(message["content"]) for message in request["messages"] if message["role"] == "tool"]

    def calling(self, call_id: str, call: Call) -> str:
        function = {"name": call.name("{server}_{tool}"), "arguments": json.dumps(call.arguments)}
        tool_call = {"index": 0, "id": call_id, "type": "function", "function": function}
        return self.turn({"tool_calls": [tool_call]}, "tool_calls")

    def ending(self) -> str:
        return self.turn({"content": LAST_WORDS}, "stop")

    def turn(self, delta: Json, finish_reason: str) -> str:
        chunk = {"id": "chunk", "object": "chat.completion.chunk", "created": 0, "model": "mock"}
        first = chunk | {"choices": [{"index": 0, "delta": {"role": "assistant"} | delta}]}
        last = chunk | {"choices": [{"index": 0, "delta": {}, "finish_reason": finish_reason}]}
        return plain_events(first, last) + "data: [DONE]\n\n"
