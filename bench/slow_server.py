"""A simulated chat server that answers after a fixed delay and takes almost no CPU itself."""

import asyncio
import json
import re
import sys


async def serve(delay: float, items: int) -> None:
    text = "Agree" if items == 1 else "\n".join(f"{n}. Agree" for n in range(1, items + 1))
    choice = {
        "index": 0,
        "message": {"role": "assistant", "content": text},
        "finish_reason": "stop",
    }
    usage = {"prompt_tokens": 900, "completion_tokens": 4 * items, "total_tokens": 900 + 4 * items}
    fields = {"id": "1", "object": "chat.completion", "created": 0, "model": "simulated"}
    body = json.dumps({**fields, "choices": [choice], "usage": usage}).encode()
    head = b"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n"

    async def answer(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            while True:
                headers = await reader.readuntil(b"\r\n\r\n")
                if length := re.search(rb"(?i)content-length: (\d+)", headers):
                    await reader.readexactly(int(length[1]))
                    await asyncio.sleep(delay)
                writer.write(head % len(body) + body)
        except (asyncio.IncompleteReadError, ConnectionError):
            writer.close()

    server = await asyncio.start_server(answer, "127.0.0.1", 0, backlog=256)
    print(server.sockets[0].getsockname()[1], flush=True)
    await server.serve_forever()


if __name__ == "__main__":
    asyncio.run(serve(float(sys.argv[1]), int(sys.argv[2])))
