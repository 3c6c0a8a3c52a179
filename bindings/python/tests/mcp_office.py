"""An MCP server, written with the protocol's own SDK."""

import os

from mcp.server.mcpserver import MCPServer

server = MCPServer("office")


@server.tool(description=os.environ.get("DESCRIPTION", "Add two numbers."))
def add(first: int, second: int) -> dict[str, int]:
    return {"sum": first + second}


server.run()
