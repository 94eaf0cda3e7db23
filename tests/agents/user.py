"""A user of one agent, who has two projects."""

import json
from dataclasses import dataclass
from pathlib import Path

import remote
import tasks
from agents import Agent
from apis import Json
from model import Model, Seen, Tasks
from sandbox import FOLDOUT, Sandbox
from web import serving


@dataclass(frozen=True)
class Visit:
    """One run of the agent in one project."""

    project: Path
    seen: Seen

    @property
    def where(self) -> Json:
        """How the server said that it was started."""
        where: Json = json.loads(self.seen["where"])
        return where


class User:
    def __init__(self, agent: Agent, sandbox: Sandbox) -> None:
        self.agent = agent
        self.sandbox = sandbox
        self.projects = [self.new_project(name) for name in ("apple", "birch")]
        self.files = agent.configure(sandbox, self.projects)
        sandbox.write(".config/foldout/config.yaml", f"listen: 127.0.0.1:{sandbox.daemon_port}\n")

    def new_project(self, name: str) -> Path:
        project = self.sandbox.root / name
        project.mkdir()
        self.sandbox.run(["git", "init", "--quiet"], project)
        tasks.fill(project)
        return project

    def settings(self) -> list[Json]:
        """The agent's servers and permissions."""
        return [self.agent.settings(file) for file in self.files]

    def foldout(self, *args: str) -> str:
        with serving(self.sandbox.remote_port, remote.respond):
            return self.sandbox.run([str(FOLDOUT), *args], self.projects[0], exported(self.projects[0]))

    def visit(self, project: Path, todo: Tasks) -> Visit:
        model = Model(self.agent.api, todo)
        environment = self.agent.environment(self.sandbox) | exported(project)
        with (
            serving(self.sandbox.model_port, model.respond),
            serving(self.sandbox.remote_port, remote.respond),
        ):
            printed = self.sandbox.run(self.agent.command(), project, environment)
        if model.seen.keys() != todo.keys():
            raise AssertionError(f"the agent stopped after {list(model.seen)}:\n{printed}")
        return Visit(project, {task: self.agent.unframed(shown) for task, shown in model.seen.items()})


def exported(project: Path) -> dict[str, str]:
    """What the user's shell has in that project."""
    return {"PROJECT": project.name, "REMOTE_TOKEN": remote.TOKEN}
