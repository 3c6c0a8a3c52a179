"""An MCP server over stdio with one instant tool, for the command line's benchmark."""

import json
import sys
from typing import Any

RESULTS: dict[str, Any] = {
    "initialize": {
        "protocolVersion": "2025-11-25",
        "capabilities": {"tools": {}},
        "serverInfo": {"name": "rows", "version": "1"},
    },
    "tools/list": {"tools": [{"name": "saveRow", "inputSchema": {"type": "object"}}]},
    "tools/call": {"content": [{"type": "text", "text": "saved"}]},
}

for line in sys.stdin:
    request = json.loads(line)
    if "id" in request:
        result = RESULTS.get(request["method"])
        reply = {"result": result} if result else {"error": {"code": -32601, "message": "Method not found"}}
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply}), flush=True)
