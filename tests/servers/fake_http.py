"""The fake server over HTTP, on loopback: Streamable HTTP at /mcp, or the legacy HTTP+SSE there.

GET /requests lists the headers of every request so far. POST /forget ends every session.
POST /script sets the answer to every later request: {status, headers, body, chunk_bytes}. `@ID` in the body
becomes the request's id.
"""

import json
import queue
import ssl
import uuid
from collections.abc import Callable
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

from fake_call import Json
from fake_oauth import Authority
from fake_session import Options, Session


class Server(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, options: Options, new_session: Callable[[], Session]) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.options = options
        self.new_session = new_session
        self.sessions = {"": new_session()} if options.stateless else {}
        self.legacy_streams: dict[str, queue.Queue[bytes]] = {}
        self.requests: list[Json] = []
        self.script: Json | None = None
        self.authority = Authority(f"http://127.0.0.1:{self.server_port}") if options.oauth else None

    def open_session(self) -> str:
        name = uuid.uuid4().hex
        self.sessions[name] = self.new_session()
        return name


class Handler(BaseHTTPRequestHandler):
    server: Server

    def log_message(self, *_: object) -> None:
        pass

    def respond(self, status: int, body: object = None, headers: dict[str, str] | None = None) -> None:
        data = b"" if body is None else json.dumps(body).encode()
        self.begin(
            status, {"Content-Type": "application/json", "Content-Length": str(len(data))} | (headers or {})
        )
        self.wfile.write(data)

    def begin(self, status: int, headers: dict[str, str]) -> None:
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    def event(self, data: bytes, name: bytes = b"message") -> None:
        self.wfile.write(b"event: %s\r\ndata: %s\r\n\r\n" % (name, data.strip()))

    def serve(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        server, path = self.server, urlsplit(self.path).path
        if path == "/requests":
            return self.respond(200, server.requests)
        if path == "/forget":
            server.sessions.clear()
            return self.respond(200)
        if path == "/script":
            server.script = json.loads(body)
            return self.respond(200)
        server.requests.append({":method": self.command} | {k.lower(): v for k, v in self.headers.items()})
        if server.authority and (
            answer := server.authority.answer(self.command, self.path, self.headers["Authorization"], body)
        ):
            return self.respond(*answer)
        with suppress(ConnectionError):
            if server.script:
                self.serve_script(server.script, body)
            elif server.options.http == "sse":
                self.serve_legacy(path, body)
            else:
                self.serve_streamable(body)

    do_GET = do_POST = do_DELETE = serve

    def serve_script(self, script: Json, body: bytes) -> None:
        """In chunks, so that the client gets the body in just these pieces."""
        request_id = json.loads(body).get("id") if body else None
        data = script["body"].replace("@ID", json.dumps(request_id)).encode()
        self.protocol_version = "HTTP/1.1"
        self.begin(
            script["status"], {"Transfer-Encoding": "chunked", "Connection": "close"} | script["headers"]
        )
        size = script.get("chunk_bytes", len(data) + 1)
        for start in range(0, len(data), size):
            chunk = data[start : start + size]
            self.wfile.write(b"%x\r\n%s\r\n" % (len(chunk), chunk))
        if script["status"] == 200:
            # The stream stays open, so its end cannot stand in for a line end.
            self.rfile.read()
        else:
            self.wfile.write(b"0\r\n\r\n")

    def serve_legacy(self, path: str, body: bytes) -> None:
        server = self.server
        if self.command == "GET":
            name = server.open_session()
            stream = server.legacy_streams[name] = queue.Queue()
            self.begin(200, {"Content-Type": "text/event-stream"})
            self.event(f"/{name}".encode(), b"endpoint")
            while True:
                self.event(stream.get())
        elif session := server.sessions.get(path[1:]):
            session.receive(json.loads(body), server.legacy_streams[path[1:]].put)
            self.respond(202)
        else:
            self.respond(405)

    def serve_streamable(self, body: bytes) -> None:
        server, name = self.server, self.headers.get("Mcp-Session-Id", "")
        if self.command == "DELETE":
            return self.respond(200 if server.sessions.pop(name, None) else 404)
        if self.command == "GET":
            return self.respond(405)
        message = json.loads(body)
        if message.get("method") == "initialize" and not server.options.stateless:
            name = server.open_session()
        if name not in server.sessions:
            error = {"code": -32000, "message": "no valid session"}
            return self.respond(404 if name else 400, {"jsonrpc": "2.0", "id": None, "error": error})
        stream: queue.Queue[bytes] = queue.Queue()
        server.sessions[name].receive(message, stream.put)
        if "method" not in message or "id" not in message:
            return self.respond(202)
        self.send_replies(stream, {"Mcp-Session-Id": name} if name else {})

    def send_replies(self, stream: queue.Queue[bytes], headers: dict[str, str]) -> None:
        """Plain JSON if the reply comes first, and otherwise a stream."""
        message = json.loads(stream.get())
        if "method" not in message:
            return self.respond(200, message, headers)
        self.begin(200, {"Content-Type": "text/event-stream"} | headers)
        while "method" in message:
            self.event(json.dumps(message).encode())
            message = json.loads(stream.get())
        self.event(json.dumps(message).encode())


def serve_http(options: Options, new_session: Callable[[], Session]) -> None:
    server = Server(options, new_session)
    if options.tls:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(options.tls / "cert.pem", options.tls / "key.pem")
        server.socket = context.wrap_socket(server.socket, server_side=True)
    print(server.server_port, flush=True)
    server.serve_forever()
