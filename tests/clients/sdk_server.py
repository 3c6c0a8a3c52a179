"""A server on the official Python SDK, which checks the headers of revision 2026-07-28 against the body."""

import socket
import sys
from typing import Annotated

import uvicorn
from mcp.server.mcpserver import Context, MCPServer
from pydantic import Field

server = MCPServer("sdk")


@server.tool()
def locate(
    region: Annotated[str, Field(json_schema_extra={"x-mcp-header": "Region"})], context: Context
) -> dict[str, str]:
    return {"region": region, "revision": context.request_context.protocol_version}


@server.tool()
def dumped() -> str:
    return '[{"id": 1}]'


@server.tool()
def rows() -> list[dict[str, int]]:
    return [{"id": 1}]


listener = socket.create_server(("127.0.0.1", 0))
print(listener.getsockname()[1], file=sys.stderr, flush=True)
uvicorn.Server(uvicorn.Config(server.streamable_http_app())).run([listener])
