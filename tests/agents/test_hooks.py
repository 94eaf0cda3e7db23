"""The real agent that `AGENT` names runs shell commands after `setup --hooks`."""

import os
import re
import shlex
import unittest
from collections.abc import Callable
from contextlib import closing
from typing import ClassVar

import tasks
from agents import AGENTS, BUILD
from apis import Call, Json
from model import Seen, Tasks
from sandbox import FOLDOUT, Sandbox
from user import User

AGENT = AGENTS[os.environ["AGENT"]]
OUTLINE = r"\[foldout result=(\w+) view=outline "
# It waits because opencode drops what it has not yet read when a command exits.
SCRIPT = '#!/bin/sh\ncat "$1"\nsleep 1\nexit "${2:-0}"\n'


def shell(command: str) -> Call:
    return Call(None, AGENT.shell or "", {"command": command, "description": "A step"})


def reading(program: str, folded: str) -> Callable[[Seen], Call]:
    """Searches the result of the task `folded`."""

    def call(seen: Seen) -> Call:
        header = re.search(OUTLINE, seen[folded])
        return shell(f"{program} read {header[1] if header else 'unfolded'} --search password")

    return call


def commands(program: str) -> Tasks:
    return {
        "short": shell(f"{BUILD} small.txt"),
        "long": shell(f"{BUILD} manual.md"),
        "read": reading(program, "long"),
        "failed": shell(f"{BUILD} manual.md 3"),
        "run": shell(f"{FOLDOUT} run -- {BUILD} manual.md 3"),
        "read after run": reading(program, "run"),
    }


@unittest.skipUnless(AGENT.shell, "foldout has no hook for this agent")
class Hooked(unittest.TestCase):
    # By the project's name. foldout is on PATH only in the second.
    seen: ClassVar[dict[str, Seen]]
    settings_before: ClassVar[list[Json]]
    settings_after_undo: ClassVar[list[Json]]
    after_undo: ClassVar[str]

    @classmethod
    def setUpClass(cls) -> None:
        with closing(Sandbox()) as sandbox:
            user = User(AGENT, sandbox)
            for project in user.projects:
                sandbox.write(project / BUILD, SCRIPT).chmod(0o700)
            first, second = user.projects
            cls.settings_before = user.settings()
            user.foldout("setup", AGENT.client, "--hooks", "--yes")
            cls.seen = {first.name: user.visit(first, commands(shlex.quote(str(FOLDOUT)))).seen}
            sandbox.environment["PATH"] += f":{FOLDOUT.parent}"
            cls.seen[second.name] = user.visit(second, commands("foldout")).seen
            user.foldout("setup", AGENT.client, "--undo", "--yes")
            cls.settings_after_undo = user.settings()
            cls.after_undo = user.visit(first, {"long": shell(f"{BUILD} manual.md")}).seen["long"]

    def test_short_output_is_left_alone(self) -> None:
        for project, seen in self.seen.items():
            self.assertIn(f"Notes of {project}", seen["short"])
            self.assertNotIn("foldout", seen["short"])

    def test_long_output_is_an_outline_of_all_of_it(self) -> None:
        for seen in self.seen.values():
            self.assertRegex(seen["long"], OUTLINE)
            self.assertIn(f"{tasks.CHAPTERS} sections:", seen["long"])
            self.assertNotIn("section parameter", seen["long"])

    def test_the_outline_says_where_foldout_is_only_if_the_shell_would_not_find_it(self) -> None:
        says_where = [f"it is {FOLDOUT}" in seen["long"] for seen in self.seen.values()]
        self.assertEqual(says_where, [True, False])

    def test_the_agent_may_read_on(self) -> None:
        for project, seen in self.seen.items():
            self.assertIn(tasks.password(project), seen["read"])
            self.assertIn(tasks.password(project), seen["read after run"])

    @unittest.skipUnless(AGENT.hooks_failures, "this agent runs no hook after a failure")
    def test_the_output_of_a_failed_command_is_folded(self) -> None:
        for seen in self.seen.values():
            self.assertRegex(seen["failed"], OUTLINE)

    def test_run_folds_the_output_of_a_failed_command_once(self) -> None:
        for seen in self.seen.values():
            self.assertEqual(len(re.findall(OUTLINE, seen["run"])), 1, seen["run"])

    def test_undo_takes_the_hook_out(self) -> None:
        self.assertEqual(self.settings_after_undo, self.settings_before)
        self.assertNotRegex(self.after_undo, OUTLINE)
