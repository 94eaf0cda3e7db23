"""The tools of `server.py` on HTTP, with as little work as can be: python -m bench.common.http_server PORT"""

import json
import socket
import sys

from .server import respond


def serve(connection: socket.socket) -> None:
    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    stream, length = connection.makefile("rb"), 0
    for line in stream:
        if line.lower().startswith(b"content-length:"):
            length = int(line.partition(b":")[2])
        elif line == b"\r\n":
            request = json.loads(stream.read(length))
            status, body = (b"200 OK", respond(request)) if "id" in request else (b"202 Accepted", b"")
            head = b"HTTP/1.1 %b\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n"
            connection.sendall(head % (status, len(body)) + body)


if __name__ == "__main__":
    with socket.create_server(("127.0.0.1", int(sys.argv[1]))) as listener:
        while True:
            serve(listener.accept()[0])
