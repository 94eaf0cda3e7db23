"""A scriptable MCP server for the end-to-end tests. It serves the files of one directory.

Its tools are in `fake_tools.py`. It speaks stdio unless `--http` is given.
"""

import argparse
import json
import sys
import threading
from pathlib import Path

from fake_conformance import ConformanceSession
from fake_session import Options, Session


def serve_stdio(session: Session) -> None:
    lock = threading.Lock()

    def write(data: bytes) -> None:
        with lock:
            sys.stdout.buffer.write(data)
            sys.stdout.buffer.flush()

    for line in sys.stdin.buffer:
        session.receive(json.loads(line), write)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path)
    parser.add_argument("--stateless", action="store_true", help="speak 2026-07-28 only")
    parser.add_argument("--fragile", action="store_true", help="exit on any request before initialize")
    parser.add_argument("--paged", action="store_true", help="list five tools a page")
    parser.add_argument(
        "--empty-cursor",
        choices=["leads-on", "starts-again", "is-refused"],
        help='with --paged: "" is the second page\'s cursor, or the last page gives it by mistake',
    )
    parser.add_argument("--list-gate", help="list no tools until there is a file of this name; it holds more")
    parser.add_argument("--mute", action="store_true", help="never answer")
    parser.add_argument("--tools", type=json.loads, default=[], help="more tools, which act like `get`")
    parser.add_argument("--http", choices=["streamable", "sse"], help="listen on loopback; print the port")
    parser.add_argument("--oauth", action="store_true", help="with --http, require an OAuth token")
    parser.add_argument("--tls", type=Path, help="with --http, a folder with cert.pem and key.pem")
    parser.add_argument("--conformance", action="store_true", help="offer the conformance suite's fixtures")
    options = parser.parse_args(namespace=Options())
    kind = ConformanceSession if options.conformance else Session
    if options.http:
        # Imported late, since it would double the time that a stdio server takes to start.
        from fake_http import serve_http

        serve_http(options, lambda: kind(options))
    else:
        serve_stdio(kind(options))


if __name__ == "__main__":
    main()
