"""An MCP server over stdio whose one tool, `make`, returns `bytes` of text inside `depth` lists."""

import json
import sys

HELLO = {
    "protocolVersion": "2025-11-25",
    "capabilities": {"tools": {}},
    "serverInfo": {"name": "sizes", "version": "1"},
}
TOOLS = {"tools": [{"name": "make", "description": "Make a value.", "inputSchema": {"type": "object"}}]}


def outcome(method, params):
    match method:
        case "initialize":
            return f'"result": {json.dumps(HELLO)}'
        case "tools/list":
            return f'"result": {json.dumps(TOOLS)}'
        case "tools/call":
            depth, size = (params["arguments"].get(name, 0) for name in ("depth", "bytes"))
            value = f'{"[" * depth}"{"x" * size}"{"]" * depth}'
            return f'"result": {{"content": [], "structuredContent": {{"value": {value}}}}}'
    return '"error": {"code": -32601, "message": "Method not found"}'


for line in sys.stdin:
    request = json.loads(line)
    if "id" in request:
        print(
            f'{{"jsonrpc": "2.0", "id": {json.dumps(request["id"])}, {outcome(request["method"], request.get("params"))}}}',
            flush=True,
        )
