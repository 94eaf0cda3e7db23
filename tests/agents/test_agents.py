"""One real agent, named by `AGENT`, does the same tasks directly, after `setup` and after `setup --daemon`.

The assertions are on what reached the model. `.ci/agents.sh` runs this for each agent.
"""

import functools
import http.client
import os
import unittest
from contextlib import closing
from http import HTTPStatus
from typing import ClassVar

import tasks
from agents import AGENTS, LOCAL_SERVERS, SETTING
from apis import Json
from sandbox import HANG_SECONDS, Sandbox
from user import User, Visit

AGENT = AGENTS[os.environ["AGENT"]]
OUTLINE = r"\A\[foldout result=\w+ view=outline "

for_scripts = unittest.skipUnless(AGENT.writes_scripts, "this model makes plain calls")
for_plain_calls = unittest.skipIf(AGENT.writes_scripts, "this model writes scripts")


@functools.cache
def direct_visits() -> list[Visit]:
    with closing(Sandbox()) as sandbox:
        user = User(AGENT, sandbox)
        return [user.visit(project, tasks.common(project, AGENT.writes_scripts)) for project in user.projects]


def daemon_answers(sandbox: Sandbox) -> bool:
    with closing(http.client.HTTPConnection("127.0.0.1", sandbox.daemon_port, HANG_SECONDS)) as daemon:
        try:
            daemon.request("GET", "/healthz")
            return daemon.getresponse().status == HTTPStatus.OK
        except ConnectionError:
            return False


class Shared:
    """Keeps unittest from running the base classes."""

    class Always(unittest.TestCase):
        visits: ClassVar[list[Visit]]

        def test_the_server_runs_in_the_project(self) -> None:
            for visit in self.visits:
                self.assertEqual(visit.where["directory"], str(visit.project))
                self.assertEqual(visit.seen["small"], tasks.small(visit.project.name))

        def test_the_server_has_the_environment_of_its_agent_and_its_entry(self) -> None:
            for visit in self.visits:
                self.assertEqual(visit.where["inherited"], visit.project.name)
                self.assertEqual(visit.where["configured"], SETTING["SETTING"])

        @unittest.skipUnless(AGENT.has_roots, "this agent has no roots")
        def test_the_server_is_told_the_roots(self) -> None:
            for visit in self.visits:
                self.assertEqual(visit.where["roots"], [visit.project.as_uri()])

        def test_the_official_file_server_reads_the_project(self) -> None:
            for visit in self.visits:
                self.assertIn(f"Notes of {visit.project.name}", visit.seen["small from files"])

        def test_a_remote_server_gets_its_headers(self) -> None:
            for visit in self.visits:
                self.assertEqual(visit.seen["remote"], f"project {visit.project.name}")

        def test_a_tool_error_reaches_the_model(self) -> None:
            for visit in self.visits:
                self.assertIn("there is no missing.txt", visit.seen["missing"])

        def test_only_allowed_tools_run(self) -> None:
            for visit in self.visits:
                self.assertEqual(visit.seen["small from single"], tasks.small(visit.project.name))
                self.assertEqual(visit.seen["small from ruled"], tasks.small(visit.project.name))
                self.assertEqual(visit.seen["allowed write"], "made allowed")
                self.assertNotIn("made forbidden", visit.seen["forbidden write"])
                self.assertNotIn("made forbidden", visit.seen["forbidden by rule"])

        @for_scripts
        def test_a_script_gets_the_whole_result(self) -> None:
            for visit in self.visits:
                self.assertEqual(visit.seen["lines counted"], str(tasks.LOG_LINES))
                self.assertEqual(visit.seen["text parsed"], str(sum(range(tasks.ROWS))))
                self.assertEqual(visit.seen["structure used"], str(tasks.ROWS))

    class BehindFoldout(Always):
        setup_flags: ClassVar[list[str]]
        settings_before: ClassVar[list[Json]]
        settings_after_undo: ClassVar[list[Json]]
        doctor_report: ClassVar[str]
        # After each visit, and then after the undo.
        daemon_answered: ClassVar[list[bool]]

        @classmethod
        def setUpClass(cls) -> None:
            with closing(Sandbox()) as sandbox:
                user = User(AGENT, sandbox)
                cls.settings_before = user.settings()
                user.foldout("setup", AGENT.client, "--yes", *cls.setup_flags)
                cls.visits = []
                cls.daemon_answered = []
                for project in user.projects:
                    todo = tasks.behind_foldout(project, AGENT.writes_scripts)
                    cls.visits.append(user.visit(project, todo))
                    cls.daemon_answered.append(daemon_answers(sandbox))
                cls.doctor_report = user.foldout("doctor")
                user.foldout("setup", AGENT.client, "--yes", "--undo")
                cls.settings_after_undo = user.settings()
                cls.daemon_answered.append(daemon_answers(sandbox))

        def test_small_results_are_as_without_foldout(self) -> None:
            for visit, direct in zip(self.visits, direct_visits(), strict=True):
                for task in ("small", "small from single", "small from files", "remote", "allowed write"):
                    self.assertEqual(visit.seen[task], direct.seen[task], task)

        def test_the_server_is_greeted_as_without_foldout(self) -> None:
            for visit, direct in zip(self.visits, direct_visits(), strict=True):
                self.assertEqual(visit.where["hello"], direct.where["hello"])

        def test_a_medium_result_is_only_folded_for_an_agent_that_cuts_early(self) -> None:
            for visit in self.visits:
                if AGENT.cuts_early:
                    self.assertRegex(visit.seen["medium"], OUTLINE)
                else:
                    self.assertEqual(visit.seen["medium"], tasks.medium(visit.project.name))

        @for_plain_calls
        def test_a_large_result_is_an_outline(self) -> None:
            for visit in self.visits:
                for server in LOCAL_SERVERS:
                    self.assertRegex(visit.seen[f"folded by {server}"], OUTLINE)
                    self.assertIn("Use section parameter", visit.seen[f"folded by {server}"])

        def test_read_section_works_where_the_whole_server_is_allowed(self) -> None:
            self.assert_shows_the_password("unfolded by whole")
            self.assert_shows_the_password("unfolded by files")

        def test_read_section_works_where_one_tool_is_allowed(self) -> None:
            self.assert_shows_the_password("unfolded by single")
            self.assert_shows_the_password("unfolded by ruled")

        def test_a_call_can_ask_for_a_section(self) -> None:
            self.assert_shows_the_password("section")

        def test_a_call_can_ask_for_matches(self) -> None:
            self.assert_shows_the_password("find")

        def test_doctor_finds_every_server_sound(self) -> None:
            for server in (*LOCAL_SERVERS, "remote"):
                compared = rf"(?m)^ok .* server {server}: \d+ tools; the server alone"
                self.assertRegex(self.doctor_report, compared)

        def test_undo_restores_servers_and_permissions(self) -> None:
            self.assertEqual(self.settings_after_undo, self.settings_before)

        def assert_shows_the_password(self, task: str) -> None:
            for visit in self.visits:
                self.assertRegex(visit.seen[task], r"\A\[foldout result=")
                self.assertIn(tasks.password(visit.project.name), visit.seen[task])


class Direct(Shared.Always):
    @classmethod
    def setUpClass(cls) -> None:
        cls.visits = direct_visits()

    def test_a_medium_result_arrives_whole(self) -> None:
        for visit in self.visits:
            self.assertEqual(visit.seen["medium"], tasks.medium(visit.project.name))

    def test_the_middle_of_a_large_result_never_reaches_the_model(self) -> None:
        for visit in self.visits:
            self.assertNotIn(tasks.password(visit.project.name), visit.seen["large"])


class Wrapped(Shared.BehindFoldout):
    setup_flags: ClassVar[list[str]] = []

    def test_no_daemon_is_started(self) -> None:
        self.assertEqual(self.daemon_answered, [False, False, False])


class Daemon(Shared.BehindFoldout):
    setup_flags: ClassVar[list[str]] = ["--daemon"]

    def test_the_daemon_outlives_the_agent_until_the_undo(self) -> None:
        self.assertEqual(self.daemon_answered, [True, True, False])
