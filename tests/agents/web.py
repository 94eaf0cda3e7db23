"""An HTTP server on loopback that answers POST requests with a function."""

import json
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from email.message import Message
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

from apis import Json


@dataclass(frozen=True)
class Request:
    path: str
    headers: Message
    body: Json


@dataclass(frozen=True)
class Response:
    status: HTTPStatus
    content_type: str = "text/plain"
    body: str = ""


@contextmanager
def serving(port: int, respond: Callable[[Request], Response]) -> Iterator[None]:
    class Handler(BaseHTTPRequestHandler):
        def handle(self) -> None:
            # An agent that is done drops the requests that it still has open.
            with suppress(ConnectionError):
                super().handle()

        def do_POST(self) -> None:
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            self.send(respond(Request(urlsplit(self.path).path, self.headers, body)))

        def do_GET(self) -> None:
            self.send(Response(HTTPStatus.METHOD_NOT_ALLOWED))

        def send(self, response: Response) -> None:
            body = response.body.encode()
            self.send_response(response.status)
            self.send_header("Content-Type", response.content_type)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, format: str, *args: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", port), Handler) as server:
        threading.Thread(target=server.serve_forever).start()
        try:
            yield
        finally:
            server.shutdown()
