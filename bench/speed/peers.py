"""The relays that are compared, each installed under target/bench when first used."""

import json
import platform
import shlex
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from ..common import commands
from ..common.client import Client, Session
from ..common.commands import FOLDOUT, INSTALLED, ROOT, SERVER, from_pypi
from ..common.http_client import LOOPBACK, TOKEN, HttpClient

FASTMCP_PROXY = """
import sys
from fastmcp.client.transports import StdioTransport
from fastmcp.server import create_proxy
create_proxy(StdioTransport(sys.argv[1], sys.argv[2:])).run()
"""
# supergateway has no option for the address, and would listen on every interface.
LISTEN_ON_LOOPBACK = f"""data:text/javascript,
import net from "node:net";
const listen = net.Server.prototype.listen;
net.Server.prototype.listen = function (port, done) {{ return listen.call(this, port, "{LOOPBACK}", done); }};
"""


def call_echo(session: Session, text: str) -> str:
    return session.call("echo", text=text)


def invoke_echo(session: Session, text: str) -> str:
    return session.call("server_invoke_tool", tool_name="echo", tool_input={"text": text})


@dataclass
class Way:
    """A way to reach the server."""

    start: Callable[[Path], Session]
    echo: Callable[[Session, str], str] = call_echo


def on_stdio(with_peers: bool) -> dict[str, Way]:
    ways = {
        "direct": Way(partial(Client, SERVER)),
        "`cat` each way": Way(partial(Client, ["sh", "-c", f"cat | {shlex.join(SERVER)} | cat"])),
        "foldout": Way(partial(Client, commands.foldout())),
    }
    if not with_peers:
        return ways
    if (sys.platform, platform.machine()) == ("linux", "x86_64"):
        tooner = from_npm("@chaindead/tooner_linux_amd64", "0.2.6") / "tooner_linux_amd64"
        ways["tooner"] = Way(partial(Client, [str(tooner), *SERVER]))
    fastmcp = from_pypi("fastmcp", "4.2.10") / "python"
    return ways | {
        "mcp-compressor": Way(partial(Client, commands.compressor()), invoke_echo),
        "jmunch-mcp": Way(lambda home: Client(commands.jmunch(home), home)),
        "FastMCP": Way(partial(Client, [str(fastmcp), "-c", FASTMCP_PROXY, *SERVER])),
    }


def on_http(with_peers: bool) -> dict[str, Way]:
    def listening(before_port: list[str], after_port: list[str]) -> Way:
        return Way(partial(HttpClient, lambda port: [*before_port, str(port), *after_port]))

    bare = ["env", f"PYTHONPATH={ROOT}", sys.executable, "-S", "-m", "bench.common.http_server"]
    ways = {"bare server": listening(bare, []), "foldout": Way(serve)}
    if not with_peers:
        return ways
    gateway = from_npm("supergateway", "4.0.0") / "supergateway"
    node_proxy = from_npm("mcp-proxy", "6.7.19") / "mcp-proxy"
    python_proxy = from_pypi("mcp-proxy", "0.13.0") / "mcp-proxy"
    gateway_flags = ["--outputTransport", "streamableHttp", "--stateful", "--logLevel", "none"]
    return ways | {
        "supergateway": listening(
            ["node", "--import", LISTEN_ON_LOOPBACK, str(gateway), "--port"],
            [*gateway_flags, "--stdio", shlex.join(SERVER)],
        ),
        "mcp-proxy (npm)": listening(
            [str(node_proxy), "--host", LOOPBACK, "--port"], ["--server", "stream", "--", *SERVER]
        ),
        "mcp-proxy (PyPI)": listening([str(python_proxy), "--host", LOOPBACK, "--port"], ["--", *SERVER]),
    }


def serve(home: Path) -> Session:
    config, server = home / "config.yaml", {"command": SERVER[0], "args": SERVER[1:]}
    config.write_text(json.dumps({"servers": {"bench": server}, "tokens": {"bench": TOKEN}}))
    command = [FOLDOUT, "serve", "--config", str(config), "--listen"]
    return HttpClient(lambda port: [*command, f"{LOOPBACK}:{port}"], home, "/mcp/bench")


def from_npm(package: str, version: str) -> Path:
    """The folder of its programs."""
    name = package.rpartition("/")[2]
    folder = INSTALLED / "peers" / f"{name}-{version}"
    programs = folder / "node_modules" / ".bin"
    if not (programs / name).exists():
        install = ["npm", "install", "--silent", "--ignore-scripts", "--prefix", str(folder)]
        subprocess.run([*install, f"{package}@{version}"], check=True)
    return programs
