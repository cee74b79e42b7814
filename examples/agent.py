"""A LangChain agent that answers from a folder, with Quoth as its tool.

Usage: python examples/agent.py openai:gpt-5.4-mini "How much is a ticket for children?"
"""

import sys
from pathlib import Path

from langchain.agents import create_agent

from quoth import Quoth

model, question = sys.argv[1:]
tool = Quoth().as_tool(documents=Path(__file__).with_name("handbook"))
agent = create_agent(model, [tool], system_prompt="Answer from the documents alone, and name your sources.")
messages = agent.invoke({"messages": [{"role": "user", "content": question}]})["messages"]

print(messages[-1].text)
# The model saw short text. The host gets each whole Answer, and can show evidence that no model has reworded.
for answer in (message.artifact for message in messages if message.type == "tool" and message.artifact):
    for piece in answer.evidence if answer.values else []:
        print(f"Evidence: {piece.text!r} in {Path(piece.source).name}, from character {piece.start}")
