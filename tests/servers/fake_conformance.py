"""The tools, resources and prompts that the official conformance suite asks a server for."""

import json
import threading
import time
from collections.abc import Callable
from typing import Any

from fake_call import Call, Json
from fake_session import Options, Session

Handler = Callable[[Call], None]
CAPABILITIES = "io.modelcontextprotocol/clientCapabilities"
IMAGE = {"type": "image", "mimeType": "image/gif", "data": "R0lGODlhAQABAAAAACw="}
AUDIO = {"type": "audio", "mimeType": "audio/wav", "data": "UklGRgQAAABXQVZF"}
STRING = {"type": "string"}


def text(words: str) -> Json:
    return {"type": "text", "text": words}


def embedded(uri: str) -> Json:
    return {"type": "resource", "resource": {"uri": uri, "mimeType": "text/plain", "text": "Some text."}}


def form(**properties: Json) -> Json:
    schema = {"type": "object", "properties": properties}
    return {"method": "elicitation/create", "params": {"message": "Fill this in.", "requestedSchema": schema}}


def titled(*values: str) -> list[Json]:
    return [{"const": value, "title": value.title()} for value in values]


SAMPLING = {
    "method": "sampling/createMessage",
    "params": {"messages": [{"role": "user", "content": text("Say something.")}], "maxTokens": 100},
}
ROOTS = {"method": "roots/list", "params": {}}
DEFAULTS = form(
    name={**STRING, "default": "John Doe"},
    age={"type": "integer", "default": 30},
    score={"type": "number", "default": 95.5},
    status={**STRING, "enum": ["active", "inactive", "pending"], "default": "active"},
    verified={"type": "boolean", "default": True},
)
OPTIONS = {**STRING, "enum": ["option1", "option2", "option3"]}
ENUMS = form(
    untitledSingle=OPTIONS,
    titledSingle={**STRING, "oneOf": titled("value1", "value2", "value3")},
    legacyEnum={**STRING, "enum": ["opt1", "opt2", "opt3"], "enumNames": ["One", "Two", "Three"]},
    untitledMulti={"type": "array", "items": OPTIONS},
    titledMulti={"type": "array", "items": {"anyOf": titled("value1", "value2", "value3")}},
)


def in_rounds(*rounds: Json, finish: Handler = lambda call: call.text("Done: state-ok")) -> Handler:
    """Asks for each round of inputs in turn, by `input_required`."""

    def handle(call: Call) -> None:
        states = [f"round-{number}" for number in range(len(rounds))]
        state, responses = call.params.get("requestState", states[0]), call.params.get("inputResponses", {})
        if state not in states or not isinstance(responses, dict):
            return call.error(-32602, "the state or the responses are not valid")
        number = states.index(state)
        number += all(isinstance(responses.get(key), dict) for key in rounds[number])
        if number == len(rounds):
            return finish(call)
        call.result(resultType="input_required", inputRequests=rounds[number], requestState=states[number])

    return handle


def say(*blocks: Json) -> Handler:
    return lambda call: call.result(messages=[{"role": "user", "content": block} for block in blocks])


def with_progress(call: Call) -> None:
    for done in (0, 50, 100):
        call.progress(done, total=100)
        time.sleep(0.05)
    call.text("Done.")


def with_logging(call: Call) -> None:
    for step in ("started", "working", "finished"):
        call.send(method="notifications/message", params={"level": "info", "data": step})
        time.sleep(0.05)
    call.text("Done.")


def needing_sampling(call: Call) -> None:
    if "sampling" in call.meta.get(CAPABILITIES, {}):
        return call.text("Done.")
    call.error(-32021, "this needs sampling", data={"requiredCapabilities": {"sampling": {}}})


def within_capabilities(call: Call) -> None:
    inputs = {"sampling": SAMPLING, "elicitation": form(name=STRING), "roots": ROOTS}
    in_rounds({name: request for name, request in inputs.items() if name in call.meta[CAPABILITIES]})(call)


def read_resource(call: Call) -> None:
    uri = call.params["uri"]
    if uri == "test://static-binary":
        call.cacheable(contents=[{"uri": uri, "mimeType": IMAGE["mimeType"], "blob": IMAGE["data"]}])
    elif uri == "test://static-text" or uri.startswith("test://template/"):
        call.cacheable(contents=[{"uri": uri, "mimeType": "text/plain", "text": f"The text of {uri}."}])
    else:
        call.error(-32602 if call.stateless else -32002, "resource not found", data={"uri": uri})


PROMPTS: dict[str, Handler] = {
    "test_simple_prompt": say(text("A simple prompt.")),
    "test_prompt_with_arguments": lambda call: say(text(json.dumps(call.arguments)))(call),
    "test_prompt_with_embedded_resource": lambda call: say(embedded(call.arguments["resourceUri"]))(call),
    "test_prompt_with_image": say(IMAGE, text("Describe it.")),
    "test_input_required_result_prompt": in_rounds(
        {"user_context": form(context=STRING)}, finish=say(text("Go on."))
    ),
}


def described(name: str, **extra: Any) -> Json:
    return {"name": name, "description": name.replace("_", " "), **extra}


class ConformanceSession(Session):
    def __init__(self, options: Options) -> None:
        super().__init__(options)
        named = {"user_name": form(name=STRING)}
        self.fixtures: dict[str, Handler] = {
            "test_simple_text": lambda call: call.text("Some text."),
            "test_image_content": lambda call: call.result(content=[IMAGE]),
            "test_audio_content": lambda call: call.result(content=[AUDIO]),
            "test_embedded_resource": lambda call: call.result(content=[embedded("test://embedded")]),
            "test_multiple_content_types": lambda call: call.result(
                content=[text("A"), IMAGE, embedded("test://b")]
            ),
            "test_error_handling": lambda call: call.text("It failed.", isError=True),
            "test_tool_with_progress": with_progress,
            "test_tool_with_logging": with_logging,
            "test_sampling": self.asking(SAMPLING),
            "test_elicitation": self.asking(form(username=STRING, email=STRING)),
            "test_elicitation_sep1034_defaults": self.asking(DEFAULTS),
            "test_elicitation_sep1330_enums": self.asking(ENUMS),
            "test_missing_capability": needing_sampling,
            "test_logging_tool": lambda call: call.text("Done."),
            "test_streaming_elicitation": in_rounds(named),
            "test_trigger_tool_change": self.changing("tools"),
            "test_trigger_prompt_change": self.changing("prompts"),
            "test_input_required_result_elicitation": in_rounds(named),
            "test_input_required_result_sampling": in_rounds({"capital_question": SAMPLING}),
            "test_input_required_result_list_roots": in_rounds({"client_roots": ROOTS}),
            "test_input_required_result_request_state": in_rounds({"confirm": form(ok={"type": "boolean"})}),
            "test_input_required_result_multiple_inputs": in_rounds(
                named | {"greeting": SAMPLING, "client_roots": ROOTS}
            ),
            "test_input_required_result_multi_round": in_rounds(
                {"step1": form(name=STRING)}, {"step2": form(color=STRING)}
            ),
            "test_input_required_result_tampered_state": in_rounds(named),
            "test_input_required_result_capabilities": within_capabilities,
        }

    def asking(self, request: Json) -> Handler:
        return lambda call: call.text(json.dumps(self.tools.ask(call, request)))

    def changing(self, kind: str) -> Handler:
        def handle(call: Call) -> None:
            for listener in self.tools.listeners:
                if listener.params["notifications"].get(f"{kind}ListChanged"):
                    listener.notify_listener(f"notifications/{kind}/list_changed", {})
            call.text("Changed.")

        return handle

    def call_fixture(self, call: Call) -> None:
        if fixture := self.fixtures.get(call.params["name"]):
            threading.Thread(target=fixture, args=[call], daemon=True).start()
        else:
            call.error(-32602, "unknown tool")

    def handlers(self, stateless: bool) -> dict[str, Handler]:
        tools = [described(name, inputSchema={"type": "object"}) for name in self.fixtures]
        resources = [described(name, uri=f"test://{name}") for name in ("static-text", "static-binary")]
        templates = [described("template", uriTemplate="test://template/{id}/data")]
        return super().handlers(stateless) | {
            "tools/list": lambda call: call.cacheable(tools=tools),
            "tools/call": self.call_fixture,
            "resources/list": lambda call: call.cacheable(resources=resources),
            "resources/templates/list": lambda call: call.cacheable(resourceTemplates=templates),
            "resources/read": read_resource,
            "prompts/list": lambda call: call.cacheable(prompts=[described(name) for name in PROMPTS]),
            "prompts/get": lambda call: PROMPTS[call.params["name"]](call),
        }
