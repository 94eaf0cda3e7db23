"""A model that makes the calls it is given, one a turn, and keeps what it is shown."""

from collections.abc import Callable
from http import HTTPStatus

from apis import Api, Call, Json
from web import Request, Response

# What the model was shown for each task, by the task's name.
Seen = dict[str, str]
# A task may depend on the results of those before it.
Tasks = dict[str, Call | Callable[[Seen], Call]]


class Model:
    def __init__(self, api: Api, tasks: Tasks) -> None:
        self.api = api
        self.tasks = tasks
        self.seen: Seen = {}

    def respond(self, request: Request) -> Response:
        if not request.path.endswith(self.api.path):
            return Response(HTTPStatus.NOT_FOUND)
        return Response(HTTPStatus.OK, "text/event-stream", self.turn(request.body))

    def turn(self, request: Json) -> str:
        if not self.api.offers_tools(request):
            return self.api.ending()
        results = self.api.results(request)
        # An agent may shorten old results later on, so the first sight of each counts.
        self.seen = dict(zip(self.tasks, results, strict=False)) | self.seen
        pending = list(self.tasks.values())[len(results) :]
        if not pending:
            return self.api.ending()
        call = pending[0] if isinstance(pending[0], Call) else pending[0](self.seen)
        return self.api.calling(f"call_{len(results)}", call)
