"""Drives a server with the official Python client, as `drive.js` does with the TypeScript ones."""

import asyncio
import json
import re
import sys
from contextlib import AsyncExitStack
from typing import Any

import httpx2
from mcp.client.client import Client
from mcp.client.stdio import StdioServerParameters
from mcp.client.streamable_http import streamable_http_client
from mcp.types import CreateMessageResult, TextContent


async def sample(*_: Any) -> Any:
    content = TextContent(type="text", text="sampled by the client")
    return CreateMessageResult(role="assistant", model="none", content=content)


async def drive(plan: dict[str, Any]) -> dict[str, Any]:
    async with AsyncExitStack() as stack:
        if "stdio" in plan:
            server = StdioServerParameters(**plan["stdio"])
        else:
            http = httpx2.AsyncClient(headers={"Authorization": f"Bearer {plan['token']}"}, timeout=90)
            server = streamable_http_client(plan["url"], http_client=await stack.enter_async_context(http))
        client = await stack.enter_async_context(Client(server, sampling_callback=sample))
        tools = [tool.name for tool in (await client.list_tools()).tools]
        results, handle = [], ""
        for call in plan["calls"]:
            arguments = json.loads(json.dumps(call["arguments"]).replace("$HANDLE", handle))
            result = await client.call_tool(call["name"], arguments)
            results.append(result.model_dump(mode="json", by_alias=True, exclude_none=True))
            if folded := re.search(r"\[foldout result=(\w+)", json.dumps(results[-1])):
                handle = folded[1]
        return {"tools": tools, "results": results}


print(json.dumps(asyncio.run(drive(json.loads(sys.argv[1])))))
