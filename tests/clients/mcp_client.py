"""Has the official MCP client use a token that only reads, and one that may write."""

import asyncio
import json
import os

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

URL = os.environ["EXCERPTA_URL"]


def with_token(token):
    return httpx2.AsyncClient(base_url=URL, headers={"Authorization": f"Bearer {token}"}, trust_env=False)


async def connect(may_write, mode):
    user = with_token(os.environ["EXCERPTA_USER_TOKEN"])
    issued = await user.post("/v1/mcp-tokens", json={"name": "python", "mayWrite": may_write})
    return Client(
        streamable_http_client(f"{URL}/mcp", http_client=with_token(issued.json()["token"])), mode=mode
    )


async def answer(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result
    return json.loads(result.content[0].text)


async def main():
    for mode in ["legacy", "auto"]:
        async with await connect(False, mode) as reader:
            tools = (await reader.list_tools()).tools
            assert len(tools) == 5 and all(tool.annotations.read_only_hint for tool in tools), tools
            [hit] = (await answer(reader, "search_excerpts", query="", limit=1))["hits"]
            assert (await reader.call_tool("search_excerpts", {})).is_error

        async with await connect(True, mode) as writer:
            deck = await answer(writer, "create_deck", name="Over MCP")
            cited = [{"refType": "content", "contentRef": hit["ref"], "title": hit["source"]}]
            card = {"deckId": deck["id"], "type": "qa", "prompt": "Why?", "data": {"answer": "So."}}
            assert (await answer(writer, "create_card", **card, references=cited))["deckId"] == deck["id"]


asyncio.run(main())
