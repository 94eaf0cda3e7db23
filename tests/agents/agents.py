"""The real agents: how each is configured, how it is run, and how it frames a tool's result.

Each has five servers, for all projects:

- `whole` is `server.py`, with every tool allowed.
- `single` is the same, with only `read` allowed.
- `ruled` is like `single`, but by the agent's other way to allow one tool.
- `files` is the official file server.
- `remote` is `remote.py`, with headers that come from the environment.
"""

import json
import re
import sys
import tomllib
from abc import ABC, abstractmethod
from pathlib import Path

from apis import Api, ChatCompletions, GenerateContent, Json, Messages, Responses, ResponsesWithScripts
from sandbox import FOLDOUT, HERE, Sandbox

PROMPT = "Do the tasks."
SETTING = {"SETTING": "from the entry"}
# The agents' own limits on a server's start are too short for a busy machine.
START_SECONDS = 120
BUILD = "./build.sh"
ALLOWED_COMMANDS = (BUILD, f"{FOLDOUT} run")
LOCAL_SERVERS = ("whole", "single", "ruled", "files")


def program(name: str) -> str:
    return str(HERE / "node_modules/.bin" / name)


def server_command(sandbox: Sandbox, name: str) -> list[str]:
    if name == "files":
        return [program("mcp-server-filesystem"), "."]
    return [sys.executable, str(HERE / "server.py"), str(sandbox.root / f"{name}.jsonl")]


def server_entry(sandbox: Sandbox, name: str) -> Json:
    command, *args = server_command(sandbox, name)
    return {"command": command, "args": args, "env": SETTING}


def remote_entry(sandbox: Sandbox, variable: str) -> Json:
    """`variable` is how the agent spells one, with `%s` for the name."""
    headers = {"Authorization": f"Bearer {variable % 'REMOTE_TOKEN'}", "X-Project": variable % "PROJECT"}
    return {"url": sandbox.remote_url, "headers": headers}


class Agent(ABC):
    # Its name for `foldout setup`.
    client: str
    api: Api
    has_roots = True
    writes_scripts = False
    # Whether it cuts results so early that foldout folds from 8,000 bytes on.
    cuts_early = False
    # The name of its shell, if foldout has a hook for that. Only `BUILD` and `foldout run` are allowed there.
    shell: str | None = None
    hooks_failures = True

    @abstractmethod
    def configure(self, sandbox: Sandbox, projects: list[Path]) -> list[Path]:
        """Writes the user's settings, and gives the files that hold servers and permissions."""

    @abstractmethod
    def command(self) -> list[str]: ...

    @abstractmethod
    def environment(self, sandbox: Sandbox) -> dict[str, str]: ...

    def unframed(self, shown: str) -> str:
        """A result without what the agent puts around every one."""
        return shown

    def settings(self, file: Path) -> Json:
        """What one of the files from `configure` holds, without what the agent itself keeps there."""
        parse = tomllib.loads if file.suffix == ".toml" else json.loads
        settings: Json = parse(file.read_text())
        return settings


class ClaudeCode(Agent):
    client = "claude-code"
    api = Messages()
    shell = "Bash"
    hooks_failures = False

    def configure(self, sandbox: Sandbox, projects: list[Path]) -> list[Path]:
        servers = {name: {"type": "stdio"} | server_entry(sandbox, name) for name in LOCAL_SERVERS}
        servers["remote"] = {"type": "http"} | remote_entry(sandbox, "${%s}")
        allowed = ["mcp__whole", "mcp__single__read", "mcp__files", "mcp__remote"]
        allowed += [f"Bash({command}:*)" for command in ALLOWED_COMMANDS]
        permissions = {"allow": allowed, "defaultMode": "default"}
        trusted = {str(project): {"hasTrustDialogAccepted": True} for project in projects}
        # Where it keeps the answer "always allow".
        local_files = [project / ".claude/settings.local.json" for project in projects]
        return [
            *(sandbox.write(file, {"permissions": {"allow": ["mcp__ruled__read"]}}) for file in local_files),
            sandbox.write(".claude.json", {"mcpServers": servers, "projects": trusted}),
            sandbox.write(".claude/settings.json", {"permissions": permissions}),
        ]

    def command(self) -> list[str]:
        return [program("claude"), "-p", PROMPT]

    def environment(self, sandbox: Sandbox) -> dict[str, str]:
        return {
            "ANTHROPIC_BASE_URL": sandbox.model_url,
            "ANTHROPIC_API_KEY": "dummy",
            "CLAUDE_CODE_TMPDIR": sandbox.environment["TMPDIR"],
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_AUTOUPDATER": "1",
            "DISABLE_ERROR_REPORTING": "1",
            "DISABLE_TELEMETRY": "1",
            "MCP_TIMEOUT": str(START_SECONDS * 1000),
        }

    def settings(self, file: Path) -> Json:
        settings = super().settings(file)
        return {key: settings.get(key) for key in ("mcpServers", "permissions", "hooks")}


class Codex(Agent):
    client = "codex"
    has_roots = False

    def __init__(self, model: str | None, cuts_early: bool = False) -> None:
        """Its default model, `None`, writes scripts."""
        self.model = model
        self.cuts_early = cuts_early
        self.writes_scripts = model is None
        self.api = ResponsesWithScripts() if self.writes_scripts else Responses()

    def configure(self, sandbox: Sandbox, projects: list[Path]) -> list[Path]:
        config = f"""\
model_provider = "mock"
check_for_update_on_startup = false
cli_auth_credentials_store = "file"
mcp_oauth_credentials_store = "file"
analytics = {{ enabled = false }}
features = {{ plugins = false, apps = false }}

[model_providers.mock]
name = "mock"
base_url = "{sandbox.model_url}/v1"
env_key = "MOCK_API_KEY"
wire_api = "responses"

{self.entry(sandbox, "whole")}
default_tools_approval_mode = "approve"

{self.entry(sandbox, "single")}
enabled_tools = ["read"]

{self.entry(sandbox, "ruled")}
default_tools_approval_mode = "prompt"
tools.read.approval_mode = "approve"

{self.entry(sandbox, "files")}

[mcp_servers.remote]
url = "{sandbox.remote_url}"
bearer_token_env_var = "REMOTE_TOKEN"
env_http_headers = {{ X-Project = "PROJECT", X-Optional = "NOT_SET" }}
required = true
startup_timeout_sec = {START_SECONDS}
"""
        return [sandbox.write(".codex/config.toml", config)]

    def entry(self, sandbox: Sandbox, name: str) -> str:
        command, *args = server_command(sandbox, name)
        # Without `required`, Codex starts its turn before the server is up.
        return f"""\
[mcp_servers.{name}]
command = {json.dumps(command)}
args = {json.dumps(args)}
env = {{ SETTING = "{SETTING["SETTING"]}" }}
env_vars = ["PROJECT"]
required = true
startup_timeout_sec = {START_SECONDS}"""

    def command(self) -> list[str]:
        model = ["--model", self.model] if self.model else []
        return [program("codex"), "exec", *model, PROMPT]

    def environment(self, sandbox: Sandbox) -> dict[str, str]:
        return {"MOCK_API_KEY": "dummy"}

    def unframed(self, shown: str) -> str:
        return re.sub(r"\A(Script \w+\n)?Wall time.*\nOutput:\n+", "", shown)

    def settings(self, file: Path) -> Json:
        servers: Json = super().settings(file)["mcp_servers"]
        return servers


class GeminiCli(Agent):
    client = "gemini"
    api = GenerateContent()
    shell = "run_shell_command"

    def configure(self, sandbox: Sandbox, projects: list[Path]) -> list[Path]:
        sandbox.write(".gemini/trustedFolders.json", {str(project): "TRUST_FOLDER" for project in projects})
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "telemetry": {"enabled": False},
            "privacy": {"usageStatisticsEnabled": False},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
            "mcpServers": {
                "whole": server_entry(sandbox, "whole") | {"trust": True},
                "single": server_entry(sandbox, "single") | {"trust": True, "includeTools": ["read"]},
                "ruled": server_entry(sandbox, "ruled"),
                "files": server_entry(sandbox, "files") | {"trust": True},
                "remote": remote_entry(sandbox, "${%s}") | {"type": "http", "trust": True},
            },
        }
        policy = '[[rule]]\nmcpName = "ruled"\ntoolName = "read"\ndecision = "allow"\npriority = 100\n'
        policy += '[[rule]]\ntoolName = "run_shell_command"\ndecision = "allow"\npriority = 100\n'
        policy += f"commandPrefix = {json.dumps(ALLOWED_COMMANDS)}\n"
        return [
            sandbox.write(".gemini/settings.json", settings),
            sandbox.write(".gemini/policies/tools.toml", policy),
        ]

    def command(self) -> list[str]:
        return [program("gemini"), "--model", "gemini-2.5-pro", "--prompt", PROMPT]

    def environment(self, sandbox: Sandbox) -> dict[str, str]:
        return {
            "GOOGLE_GEMINI_BASE_URL": sandbox.model_url,
            "GEMINI_API_KEY": "dummy",
            "GEMINI_FORCE_FILE_STORAGE": "true",
        }

    def unframed(self, shown: str) -> str:
        return re.sub(r"<untrusted_context>\n|\n</untrusted_context>", "", shown)


class Opencode(Agent):
    client = "opencode"
    api = ChatCompletions()
    shell = "bash"

    def configure(self, sandbox: Sandbox, projects: list[Path]) -> list[Path]:
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{sandbox.model_url}/v1", "apiKey": "dummy"},
            "models": {"m": {"name": "m", "limit": {"context": 1_000_000, "output": 8000}}},
        }
        entry = {"type": "local", "environment": SETTING, "timeout": START_SECONDS * 1000}
        servers = {name: entry | {"command": server_command(sandbox, name)} for name in LOCAL_SERVERS}
        servers["remote"] = remote_entry(sandbox, "{env:%s}") | {
            "type": "remote",
            "timeout": entry["timeout"],
        }
        commands = {"*": "ask"} | {f"{command}*": "allow" for command in ALLOWED_COMMANDS}
        config = {
            # It adds this to a file that lacks it.
            "$schema": "https://opencode.ai/config.json",
            "model": "mock/m",
            "autoupdate": False,
            "share": "disabled",
            "snapshot": False,
            "provider": {"mock": provider},
            "mcp": servers,
            "tools": {"ruled_*": False, "ruled_read": True},
            "permission": {"whole_*": "allow", "single_*": "deny", "single_read": "allow", "bash": commands},
        }
        return [sandbox.write(".config/opencode/opencode.json", config)]

    def command(self) -> list[str]:
        return [program("opencode"), "run", PROMPT]

    def environment(self, sandbox: Sandbox) -> dict[str, str]:
        features = ("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD", "SHARE")
        return {f"OPENCODE_DISABLE_{feature}": "1" for feature in features} | {"npm_config_offline": "true"}


AGENTS: dict[str, Agent] = {
    "gemini": GeminiCli(),
    "opencode": Opencode(),
    "claude-code": ClaudeCode(),
    "codex": Codex(None),
    "codex-gpt-5.5": Codex("gpt-5.5"),
    "codex-unknown-model": Codex("a-local-model", cuts_early=True),
}
