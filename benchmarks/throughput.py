"""The rate of `quoth eval` and `quoth ask --batch` against a loopback provider that takes 200 ms, at concurrency 16.

Usage: python benchmarks/throughput.py MULTISPANQA.json [QUESTIONS]

The ideal is 80 questions a second. The provider replies with the labels, from this process, on the same cores.
The embedded models do not check them, since that alone would set the rate.
"""

import asyncio
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path
from typing import Any

from quoth.evals import multispanqa

DELAY, CONCURRENCY = 0.2, 16


async def measure(arguments: list[str], folder: str, rows: list[dict[str, Any]]) -> None:
    arrivals: list[float] = []

    async def answer(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        while await reader.readline():
            headers = (await reader.readuntil(b"\r\n\r\n")).lower()
            request = json.loads(await reader.readexactly(int(headers.partition(b"content-length:")[2].split()[0])))
            arrivals.append(time.perf_counter())
            await asyncio.sleep(DELAY)
            labels = rows[int(re.findall(r"\(#(\d+)\)", request["messages"][-1]["content"])[-1])]["answers"]
            choice = {"index": 0, "message": {"role": "assistant", "content": "\n".join(f"- {one}" for one in labels)}}
            body = json.dumps({"id": "1", "model": "m", "choices": [choice]}).encode()
            writer.write(
                b"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%s" % (len(body), body)
            )
        writer.close()

    async with await asyncio.start_server(answer, "127.0.0.1") as server:
        url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"
        command = [sys.executable, "-m", "quoth.cli", *arguments, "--llm", "openai:m", "--base-url", url]
        variables = os.environ | {"QUOTH_CONCURRENCY": str(CONCURRENCY), "QUOTH_CACHE_DIR": folder}
        variables["QUOTH_CHECK_ANSWERS"] = "false"
        began = time.perf_counter()
        await asyncio.to_thread(subprocess.run, command, cwd=folder, env=variables, capture_output=True, check=True)
        whole = time.perf_counter() - began
    ideal, asking = len(rows) * DELAY / CONCURRENCY, arrivals[-1] + DELAY - arrivals[0]
    print(
        f"{arguments[0]}: {len(arrivals)} calls; {ideal / asking:.0%} of the ideal, {ideal / whole:.0%} with start-up"
    )


def main(file: str, count: str = "2000") -> None:
    examples = enumerate(islice(cycle(multispanqa.load(Path(file))), int(count)))
    rows = [
        {"question": f"{e.question} (#{n})", "document": e.document, "answers": e.answers, "type": e.type}
        for n, e in examples
    ]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "data.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
        for arguments in (["eval", "custom", "data.jsonl", "--out", "run"], ["ask", "--batch", "data.jsonl"]):
            asyncio.run(measure(arguments, folder, rows))


if __name__ == "__main__":
    main(*sys.argv[1:])
