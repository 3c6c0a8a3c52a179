"""A model behind an OpenAI-compatible endpoint, with the tokens that the server counted."""

import os
from typing import Any

import openai

from coatcheck import Prompt


class LiveModel:
    """It uses OpenAI's own client, which AgentDojo needs anyway and which reports usage."""

    def __init__(self, model: str, base_url: str, key_env: str | None) -> None:
        self.model = model
        self.client = openai.OpenAI(base_url=base_url, api_key=os.environ[key_env] if key_env else "none")
        self.input_tokens = 0
        self.output_tokens = 0

    def __call__(self, prompt: Prompt) -> str:
        messages: list[Any] = [{"role": "system", "content": prompt.system}]
        messages += [{"role": role, "content": text} for role, text in prompt.messages]
        reply = self.client.chat.completions.create(model=self.model, messages=messages)
        if reply.usage is not None:
            self.input_tokens += reply.usage.prompt_tokens
            self.output_tokens += reply.usage.completion_tokens
        choice = reply.choices[0]
        if choice.finish_reason == "length":
            raise RuntimeError("the reply was cut off at the token limit")
        return choice.message.content or ""
