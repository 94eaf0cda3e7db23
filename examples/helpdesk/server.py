"""A stdio MCP server with 5,000 invented support tickets, the same ones on every run."""

import json
import random
import sys
from datetime import datetime, timedelta
from typing import Any

Json = dict[str, Any]

TICKET_COUNT = 5_000
MAX_PER_PAGE = 250
TOPICS = [
    ["Cannot log in", "Password reset fails", "Locked out of my account", "Sign-in code rejected"],
    ["Charged twice", "Refund not received", "Wrong amount on invoice", "Card payment declined"],
    ["Parcel never arrived", "Delivery is late", "Package was damaged", "Shipment went astray"],
    ["App crashes", "App freezes on launch", "Blank screen in the app", "App is very slow"],
    ["CSV export is empty", "Cannot export a report", "Spreadsheet import fails", "Export lacks rows"],
]
ENDINGS = ["", " again", ", please help"]
STATUSES = {"closed": 60, "open": 28, "pending": 11.8, "spam": 0.2}
PRIORITIES: dict[str, float] = {"low": 40, "normal": 48, "high": 10, "urgent": 2}

dice = random.Random(7)


def below(limit: int) -> int:
    # Only `random()` is promised to give the same numbers in every version of Python.
    return int(dice.random() * limit)


def weighted(percentages: dict[str, float]) -> str:
    left = dice.random() * 100
    for name, percentage in percentages.items():
        left -= percentage
        if left < 0:
            return name
    return next(iter(percentages))


def make_ticket(number: int) -> Json:
    opened = datetime(2025, 1, 1) + timedelta(minutes=below(334 * 24 * 60))
    if opened.month >= 8:  # The desk was shut in August.
        opened += timedelta(days=31)
    status = weighted(STATUSES)
    hours = 400 + below(100) if number % 1_700 == 0 else (below(60) + below(60) + 1) / 10
    return {
        "id": number,
        "title": TOPICS[below(5)][below(4)] + ENDINGS[below(3)],
        "status": status,
        "priority": weighted(PRIORITIES),
        "hours": hours,
        "opened_at": f"{opened.isoformat()}Z",
        "resolution": "fixed" if status == "closed" and below(10) < 7 else None,
        "customer_id": 1 + below(1 + below(80)),
        "agent_id": None if below(100) < 15 else 1 + below(12),
        "tag_ids": sorted({1 + below(6) for _ in range(below(3))}),
    }


TICKETS = [make_ticket(number) for number in range(1, TICKET_COUNT + 1)]


def list_tickets(page: int = 1, per_page: int = 50, status: str | None = None) -> Json:
    """One page of tickets, perhaps of one status."""
    tickets = [ticket for ticket in TICKETS if status in (None, ticket["status"])]
    size = min(per_page, MAX_PER_PAGE)
    return {"total": len(tickets), "tickets": tickets[(page - 1) * size : page * size]}


def get_customer(id: int) -> Json:
    """One customer."""
    return {"id": id, "name": f"Customer {id}", "plan": ["free", "team", "enterprise"][id % 3]}


TOOLS: dict[str, tuple[Any, dict[str, str]]] = {
    "list_tickets": (list_tickets, {"page": "integer", "per_page": "integer", "status": "string"}),
    "get_customer": (get_customer, {"id": "integer"}),
}


def definition(name: str) -> Json:
    function, parameters = TOOLS[name]
    properties = {parameter: {"type": kind} for parameter, kind in parameters.items()}
    return {
        "name": name,
        "description": function.__doc__,
        "inputSchema": {"type": "object", "properties": properties},
        "annotations": {"readOnlyHint": True},
    }


def call(name: str, arguments: Json) -> Json:
    try:
        text, failed = json.dumps(TOOLS[name][0](**arguments)), False
    except (KeyError, TypeError) as error:
        text, failed = f"bad call: {error}", True
    return {"content": [{"type": "text", "text": text}], "isError": failed}


def answer(method: str, params: Json) -> Json:
    match method:
        case "initialize":
            about = {"serverInfo": {"name": "helpdesk", "version": "1"}, "capabilities": {"tools": {}}}
            return {"result": {"protocolVersion": "2025-06-18", **about}}
        case "tools/list":
            return {"result": {"tools": [definition(name) for name in TOOLS]}}
        case "tools/call":
            return {"result": call(params["name"], params.get("arguments", {}))}
        case "ping":
            return {"result": {}}
        case _:
            return {"error": {"code": -32601, "message": "method not found"}}


for line in sys.stdin:
    request = json.loads(line)
    if "id" in request and "method" in request:
        reply = answer(request["method"], request.get("params", {}))
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply}), flush=True)
