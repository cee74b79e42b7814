"""OpenAI's own client against `quoth serve`.

Usage: quoth index examples/handbook --index handbook.idx
       quoth serve --index handbook.idx &
       python examples/openai_client.py [http://127.0.0.1:8000]
"""

import os
import sys

from openai import OpenAI

address = sys.argv[1] if sys.argv[1:] else "http://127.0.0.1:8000"
client = OpenAI(base_url=f"{address}/v1", api_key=os.environ.get("QUOTH_TOKEN", "none"))

messages = [{"role": "user", "content": "How much is a single ticket for adults?"}]
reply = client.chat.completions.create(model="quoth", messages=messages)
print(reply.choices[0].message.content)
print("Confidence:", reply.answer["confidence"], end="\n\n")

messages += [reply.choices[0].message, {"role": "user", "content": "and for children?"}]
for chunk in client.chat.completions.create(model="quoth", messages=messages, stream=True):
    print(chunk.choices[0].delta.content or "", end="", flush=True)
print()
