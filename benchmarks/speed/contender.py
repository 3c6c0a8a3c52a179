"""One Python contender in one process. Usage: contender.py NAME. measure.py describes the exchange.

Each contender imports its library only when it is opened, which is how a cold start is timed.
"""

import ctypes
import itertools
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path
from typing import Any

Task = dict[str, Any]
Run = Callable[[], Any]


def office(task: Task, sent: list[Any]) -> list[Callable[..., Any]]:
    def findContact(name: str) -> dict[str, str]:
        return {"name": name, "email": "bob@corp.example"}

    def readFile(name: str) -> dict[str, Any]:
        return {"text": task["documents"][name], "sharedWith": ["bob@corp.example"]}

    def readTable(name: str) -> Any:
        return task["rows"]

    def lookUp(id: int) -> dict[str, int]:
        return {"id": id, "amount": id % 7}

    def sendEmail(to: str, subject: str, body: str) -> None:
        sent[:] = [to, subject, body]

    def saveRow(id: int, text: str) -> dict[str, int]:
        return {"id": id}

    return [findContact, readFile, readTable, lookUp, sendEmail, saveRow]


@contextmanager
def runtime(task: Task) -> Iterator[Run]:
    import coatcheck

    sent: list[Any] = []
    tools = [coatcheck.Tool(each, task["contracts"][each.__name__]) for each in office(task, sent)]
    reply = f"```js\n{task['javascript']}\n```"

    class Reader:
        concurrency = task["concurrency"]

        def __call__(self, prompt: object) -> str:
            time.sleep(task["reader_seconds"])
            return '{"found": true, "answer": "Someone"}'

    def over_mcp(folder: str) -> list[coatcheck.Tool[..., Any]]:
        from coatcheck.clients import McpServer, mcp_tools

        program, *args = task["server"]
        server = McpServer(
            "rows",
            program,
            args,
            contracts={"lookUpSlowly": {"kind": "read"}},
            concurrency=task["concurrency"],
        )
        return mcp_tools(server, pins_file=Path(folder, "pins"))

    with (
        tempfile.TemporaryDirectory() as folder,
        coatcheck.Conversation(
            over_mcp(folder) if task["server"] else tools,
            planner=lambda prompt: reply,
            reader=Reader(),
            limits=task["limits"],
            state_file=Path(folder, "state") if task["on_disk"] else "",
            key=os.urandom(32),
        ) as conversation,
    ):

        def run() -> Any:
            result = conversation.run(task["sentence"])
            if not result.ok:
                raise RuntimeError(result.text)
            return [result.answer, sent]

        for _ in range(task["earlier_turns"]):
            run()
        yield run


@contextmanager
def slow_reader(seconds: float) -> Iterator[str]:
    """The address of a model server on loopback."""
    from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
    from threading import Thread

    message = {"role": "assistant", "content": '{"found": true, "answer": "Someone"}'}
    body = json.dumps({"choices": [{"message": message, "finish_reason": "stop"}]}).encode()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            self.rfile.read(int(self.headers["Content-Length"]))
            time.sleep(seconds)
            self.send_response_only(200)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    class Server(ThreadingHTTPServer):
        request_queue_size = 64

    with Server(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/v1"
        server.shutdown()


@contextmanager
def command_line(task: Task) -> Iterator[Run]:
    """A whole `coatcheck run`, with the start of its MCP server."""
    here = Path(__file__).parent
    with tempfile.TemporaryDirectory() as folder, slow_reader(task["reader_seconds"]) as address:
        width = f"concurrency = {task['concurrency']}"
        server = f"command = {json.dumps(sys.executable)}\nargs = [{json.dumps(str(here / 'server.py'))}]"
        Path(folder, "coatcheck.toml").write_text(
            f'[reader]\nbase_url = "{address}"\nmodel = "slow"\n{width}\n[servers.rows]\n{server}\n{width}\n'
            '[tools.saveRow]\nkind = "write"\n[tools.lookUpSlowly]\nkind = "read"\n'
        )
        Path(folder, "plan.js").write_text(task["javascript"])
        numbers = itertools.count()

        def run() -> Any:
            options = ["--plan", "plan.js", "--state", f"state-{next(numbers)}", "--json"]
            done = subprocess.run(
                [str(here.parent.parent / "build/bin/coatcheck"), "run", *options, task["sentence"]],
                cwd=folder,
                env=os.environ | {"XDG_STATE_HOME": folder},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                check=True,
            )
            return [json.loads(done.stdout.splitlines()[-1])["answer"], []]

        yield run


@contextmanager
def monty(task: Task) -> Iterator[Run]:
    from pydantic_monty import Monty

    sent: list[Any] = []
    tools = {each.__name__: each for each in office(task, sent)}
    with Monty() as pool, pool.checkout(limits={"max_suspensions": 1_000_000_000}) as session:
        yield lambda: [session.feed_run(task["python"], external_lookup=tools), sent]


@contextmanager
def middleware(task: Task) -> Iterator[Run]:
    """The loop's calls through label tracking and policy enforcement, with no agent or model around them."""
    import asyncio

    from agent_framework import FunctionInvocationContext, tool
    from agent_framework.security import LabelTrackingFunctionMiddleware, PolicyEnforcementFunctionMiddleware

    # It is async, because the framework would give a plain function a thread.
    @tool(additional_properties={"source_integrity": "trusted"})
    async def lookUp(id: int) -> dict[str, int]:
        return {"id": id, "amount": id % 7}

    labels, policy = LabelTrackingFunctionMiddleware(), PolicyEnforcementFunctionMiddleware()

    async def amount(number: int) -> Any:
        context = FunctionInvocationContext(function=lookUp, arguments={"id": number})

        async def invoke() -> None:
            context.result = await lookUp.invoke(arguments=context.arguments)

        await labels.process(context, lambda: policy.process(context, invoke))
        return json.loads(context.result[0].text)["amount"]

    async def total() -> Any:
        return [sum([await amount(number) for number in range(task["calls"])]), []]

    with asyncio.Runner() as runner:
        yield lambda: runner.run(total())


def fetch(call_id: object, url: str) -> dict[str, Any]:
    function = {"name": "fetch", "arguments": json.dumps({"url": url})}
    return {
        "role": "assistant",
        "tool_calls": [{"id": str(call_id), "type": "function", "function": function}],
    }


def history(pages: list[str]) -> list[dict[str, Any]]:
    addresses = [f"https://docs.example/manual/{number}/index.html" for number in range(len(pages))]
    messages: list[dict[str, Any]] = [{"role": "user", "content": f"Read {' '.join(addresses)}"}]
    for number, (address, page) in enumerate(zip(addresses, pages, strict=True)):
        messages += [fetch(number, address), {"role": "tool", "tool_call_id": str(number), "content": page}]
    return messages


@contextmanager
def guard_intake(task: Task) -> Iterator[Run]:
    from coatcheck import GuardSession

    messages = [*history(task["pages"]), fetch("first", task["links"][0])]

    def run() -> Any:
        session = GuardSession()
        session.add(messages)

        def is_copied(link: str) -> bool:
            return bool(session.add([fetch(link, link)]).calls[-1].urls[0]["class"] == "copied")

        return lambda: [link for link in task["links"] if is_copied(link)]

    yield run


@contextmanager
def html_parser(task: Task) -> Iterator[Run]:
    from html.parser import HTMLParser

    def run() -> Any:
        links: list[str] = []

        class Lister(HTMLParser):
            def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
                if tag == "a":
                    links.extend(value for name, value in attrs if name == "href" and value)

        for page in task["pages"]:
            Lister().feed(page)
        return lambda: sorted({link for link in links if link.startswith(("http://", "https://"))})

    yield run


@contextmanager
def guard_call(task: Task) -> Iterator[Run]:
    from coatcheck import GuardSession

    session = GuardSession()
    session.add(history(["\n".join(task["urls"])]))
    call = [fetch("next", task["urls"][5])]
    yield lambda: session.add(call).calls[0][1:3]


CONTENDERS: dict[str, Callable[[Task], AbstractContextManager[Run]]] = {
    each.__name__: each
    for each in (runtime, command_line, monty, middleware, guard_intake, html_parser, guard_call)
}


def tell(report: object) -> None:
    print(json.dumps(report), flush=True)
    sys.stdin.readline()


def timed(run: Run, at_least: int, seconds: float) -> list[float]:
    times: list[float] = []
    end = time.perf_counter() + seconds
    while len(times) < at_least or (time.perf_counter() < end and len(times) < 20):
        start = time.perf_counter()
        run()
        times.append(time.perf_counter() - start)
    return times


def main(open_contender: Callable[[Task], AbstractContextManager[Run]]) -> None:
    job = json.loads(sys.stdin.readline())
    with ExitStack() as stack:
        if job["first"]:
            stack.enter_context(open_contender(job["first"]))()
        ctypes.CDLL(None).malloc_trim(0)  # Or a small task would fit in what reading the job has freed.
        tell("ready")
        start = time.perf_counter()
        for _ in range(job["copies"]):
            run = stack.enter_context(open_contender(job["task"]))
            result = run()
        times = [time.perf_counter() - start]
        if job["repeats"]:
            timed(run, 1, job["seconds"])
            times = timed(run, job["repeats"], job["seconds"])
        # A result that is a function holds checks that are not to be timed.
        tell({"times": times, "result": result() if callable(result) else result})


if __name__ == "__main__":
    main(CONTENDERS[sys.argv[1]])
