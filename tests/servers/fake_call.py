"""One request to the fake server, and the ways to answer it."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

Json = dict[str, Any]
Write = Callable[[bytes], None]


@dataclass
class Call:
    id: Any
    params: Json
    write: Write
    stateless: bool

    @property
    def arguments(self) -> Json:
        return self.params.get("arguments") or {}

    @property
    def meta(self) -> Json:
        return self.params.get("_meta") or {}

    def send(self, **message: Any) -> None:
        self.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")

    def result(self, **result: Any) -> None:
        self.send(id=self.id, result={"resultType": "complete", **result} if self.stateless else result)

    def cacheable(self, **result: Any) -> None:
        self.result(**result, **({"ttlMs": 0, "cacheScope": "private"} if self.stateless else {}))

    def text(self, text: str, **extra: Any) -> None:
        self.result(content=[{"type": "text", "text": text}], **extra)

    def error(self, code: int, message: str, **extra: Any) -> None:
        self.send(id=self.id, error={"code": code, "message": message, **extra})

    def notify_listener(self, method: str, params: Json) -> None:
        """Sends a notification on this `subscriptions/listen` request."""
        self.send(
            method=method, params=params | {"_meta": {"io.modelcontextprotocol/subscriptionId": self.id}}
        )

    def progress(self, done: int, **extra: Any) -> None:
        if "progressToken" in self.meta:
            params = {"progressToken": self.meta["progressToken"], "progress": done, **extra}
            self.send(method="notifications/progress", params=params)
