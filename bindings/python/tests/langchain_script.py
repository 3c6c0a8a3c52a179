"""A scripted model for LangGraph and LangChain."""

import itertools

from langchain_core.language_models.fake_chat_models import FakeMessagesListChatModel
from langchain_core.messages import AIMessage
from web import TASK

INPUT = {"messages": [("user", TASK)]}
THREAD = {"configurable": {"thread_id": "ann"}}
ids = map(str, itertools.count())


def fetches(*urls):
    return AIMessage(
        "", tool_calls=[{"name": "fetch", "args": {"url": url}, "id": next(ids)} for url in urls]
    )


class Model(FakeMessagesListChatModel):
    seen: list = []

    def __init__(self, *replies):
        super().__init__(responses=[*replies, AIMessage("Done")])

    def bind_tools(self, tools, **options):
        return self

    def _generate(self, messages, *more, **options):
        self.seen = messages
        return super()._generate(messages, *more, **options)
