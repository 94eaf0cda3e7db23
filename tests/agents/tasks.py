"""The files of a project, and the calls that the model makes there."""

import json
import re
from collections.abc import Callable
from pathlib import Path

from apis import Call
from model import Seen, Tasks

CHAPTERS = 120
ROWS = 3000
# The middle of a long result is what no agent shows by itself.
MIDDLE = CHAPTERS // 2
LOG_LINES = 258

COUNT_LINES = "text(result.content[0].text.trimEnd().split('\\n').length);"
SUM_PARSED = "text(JSON.parse(result.content[0].text).rows.reduce((sum, row) => sum + row.id, 0));"
COUNT_STRUCTURED = "text(result.structuredContent.rows.length);"


def small(project: str) -> str:
    return f'Notes of {project}: "é", 日本 and a\ttab.'


def medium(project: str) -> str:
    """About 9 KB: more than foldout's lowest limit, and less than any agent's."""
    return "\n".join(f"{project} finished step {step:03} in {step % 7} seconds" for step in range(LOG_LINES))


def password(project: str) -> str:
    return f"The password of {project} is swordfish."


def manual(project: str) -> str:
    """About 200 KB, with the password in the middle."""
    chapters = []
    for number in range(1, CHAPTERS + 1):
        lines = [f"Valve {number}.{part} opens when the pressure in {project} is high." for part in range(30)]
        if number == MIDDLE:
            lines.insert(20, password(project))
        chapters.append("\n".join([f"## Chapter {number}\n", *lines, ""]))
    return "\n".join(chapters)


def fill(project: Path) -> None:
    rows = [{"id": number, "project": project.name} for number in range(ROWS)]
    (project / "small.txt").write_text(small(project.name))
    (project / "medium.log").write_text(medium(project.name))
    (project / "manual.md").write_text(manual(project.name))
    (project / "rows.json").write_text(json.dumps({"rows": rows}))


def unfolding(server: str, folded: str, **arguments: str) -> Callable[[Seen], Call]:
    """Calls `read_section` on the result of the task `folded`."""

    def call(seen: Seen) -> Call:
        header = re.search(r"\[foldout result=(\w+)", seen[folded])
        return Call(server, "read_section", {"result": header[1] if header else "unfolded"} | arguments)

    return call


def common(project: Path, writes_scripts: bool) -> Tasks:
    """What is done with and without foldout."""
    tasks: Tasks = {
        "where": Call("whole", "where", {}),
        "small": Call("whole", "read", {"path": "small.txt"}),
        "small from single": Call("single", "read", {"path": "small.txt"}),
        "small from ruled": Call("ruled", "read", {"path": "small.txt"}),
        "small from files": Call("files", "read_text_file", {"path": str(project / "small.txt")}),
        "remote": Call("remote", "where", {}),
        "medium": Call("whole", "read", {"path": "medium.log"}),
        "missing": Call("whole", "read", {"path": "missing.txt"}),
        "allowed write": Call("whole", "touch", {"path": "allowed"}),
        "forbidden write": Call("single", "touch", {"path": "forbidden"}),
        "forbidden by rule": Call("ruled", "touch", {"path": "forbidden"}),
        "large": Call("whole", "read", {"path": "manual.md"}),
    }
    scripts: Tasks = {
        "lines counted": Call("whole", "read", {"path": "medium.log"}, COUNT_LINES),
        "text parsed": Call("single", "read", {"path": "rows.json"}, SUM_PARSED),
        "structure used": Call("whole", "rows", {"path": "rows.json"}, COUNT_STRUCTURED),
    }
    return tasks | scripts if writes_scripts else tasks


def behind_foldout(project: Path, writes_scripts: bool) -> Tasks:
    # A script's result is only folded when the script asks for a part.
    asking = {"find": "Valve"} if writes_scripts else {}
    large = {"path": "manual.md"}
    return common(project, writes_scripts) | {
        "section": Call("whole", "read", large | {"section": f"Chapter {MIDDLE}"}),
        "find": Call("whole", "read", large | {"find": "password"}),
        "folded by whole": Call("whole", "read", large | asking),
        "unfolded by whole": unfolding("whole", "folded by whole", section=f"Chapter {MIDDLE}"),
        "folded by single": Call("single", "read", large | asking),
        "unfolded by single": unfolding("single", "folded by single", search="password"),
        "folded by ruled": Call("ruled", "read", large | asking),
        "unfolded by ruled": unfolding("ruled", "folded by ruled", search="password"),
        "folded by files": Call("files", "read_text_file", {"path": str(project / "manual.md")} | asking),
        "unfolded by files": unfolding("files", "folded by files", search="password"),
    }
