"""An MCP server over stdio. `saveRow` is instant, and `lookUpSlowly` takes 200 ms."""

import json
import sys
import threading
from typing import Any

RESULTS: dict[str, Any] = {
    "initialize": {
        "protocolVersion": "2025-11-25",
        "capabilities": {"tools": {}},
        "serverInfo": {"name": "rows", "version": "1"},
    },
    "tools/list": {
        "tools": [{"name": name, "inputSchema": {"type": "object"}} for name in ("saveRow", "lookUpSlowly")]
    },
    "tools/call": {"content": [{"type": "text", "text": "done"}]},
}
writing = threading.Lock()


def answer(request: dict[str, Any]) -> None:
    result = RESULTS.get(request["method"])
    reply = {"result": result} if result else {"error": {"code": -32601, "message": "Method not found"}}
    with writing:
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply}), flush=True)


for line in sys.stdin:
    request = json.loads(line)
    if request.get("params", {}).get("name") == "lookUpSlowly":
        threading.Timer(0.2, answer, [request]).start()
    elif "id" in request:
        answer(request)
