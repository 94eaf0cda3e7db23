"""An MCP server on HTTP whose `where` tool gives the headers that the user's entry sets."""

import json
from http import HTTPStatus

from server import Server, text_result
from web import Request, Response

TOKEN = "the-users-token"


def respond(request: Request) -> Response:
    message = request.body
    if request.headers["Authorization"] != f"Bearer {TOKEN}":
        return Response(HTTPStatus.FORBIDDEN)
    if "id" not in message:
        return Response(HTTPStatus.ACCEPTED)
    if message["method"] == "tools/call":
        answer = {"result": text_result(f"project {request.headers['X-Project']}")}
    else:
        answer = Server(log=None).answer(message["method"], message.get("params", {}))
    reply = {"jsonrpc": "2.0", "id": message["id"]} | answer
    return Response(HTTPStatus.OK, "application/json", json.dumps(reply))
