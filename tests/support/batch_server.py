"""OpenAI's batch protocol on loopback. Every body is checked against the SDK's own types."""

import json
import time
from email import message_from_bytes
from urllib.parse import parse_qs, urlsplit

from openai.types import Batch, FileObject
from openai.types.chat import ChatCompletion

from support.server import Call, ModelServer, Raw

USAGE = {"prompt_tokens": 100, "completion_tokens": 20, "total_tokens": 120}
EXPIRED = object()


def checked(kind, body):
    kind.model_validate_json(json.dumps(body), strict=True)
    return body


def result_line(line, answer, name):
    """`answer` is a reply's text, a `Raw` or EXPIRED."""
    result = {"id": name, "custom_id": line["custom_id"], "response": None, "error": None}
    if answer is EXPIRED:
        return result | {"error": {"code": "batch_expired", "message": "Its window closed."}}
    if not isinstance(answer, Raw):
        message = {"role": "assistant", "content": answer}
        body = {
            "id": f"chatcmpl-{name}",
            "object": "chat.completion",
            "created": int(time.time()),
            "model": line["body"]["model"],
            "choices": [{"index": 0, "message": message, "finish_reason": "stop"}],
            "usage": USAGE,
        }
        answer = Raw(checked(ChatCompletion, body))
    response = {"status_code": answer.status, "request_id": name, "body": answer.body}
    return result | {"response": response}


class BatchServer(ModelServer):
    """A batch runs, and is billed in `calls`, when it is created. Its second poll finds it over."""

    def __init__(self, answer):
        super().__init__(answer)
        self.files, self.batches, self._ends = {}, {}, {}
        self.steps = []
        # Called before and after each step takes effect. A `Raw` that it returns is the response.
        self.meddle = lambda step, done: None
        self.running, self.invalid = False, None
        # The most lines that the account may queue for one model, and how it says so.
        self.queue, self.refuses_at_once = 10**6, False

    def respond(self, call):
        route = urlsplit(call.path).path.split("/")[2:]
        if route[0] not in ("files", "batches"):
            return super().respond(call)
        step = {
            ("files", 1): "upload",
            ("files", 3): "download",
            ("batches", 1): "create" if call.body else "list",
            ("batches", 2): "poll",
        }[route[0], len(route)]
        self.steps.append((step, call))
        if raw := self.meddle(step, False):
            return raw
        body = getattr(self, f"_{step}")(call, *route[1:2])
        if isinstance(body, Raw):
            return body
        return self.meddle(step, True) or Raw(body, headers={"Content-Type": "application/json"})

    def _keep(self, content):
        self.files[name := f"file-{len(self.files)}"] = content
        return name

    def _upload(self, call):
        head = f"Content-Type: {call.headers['content-type']}\r\n\r\n".encode()
        parts = {
            part.get_param("name", header="content-disposition"): part.get_payload(decode=True)
            for part in message_from_bytes(head + call.body).get_payload()
        }
        assert parts["purpose"] == b"batch"
        facts = {"bytes": len(parts["file"]), "created_at": 0, "filename": "f", "purpose": "batch"}
        named = {"id": self._keep(parts["file"]), "object": "file", "status": "processed"}
        return checked(FileObject, facts | named)

    def _download(self, call, name):
        return self.files[name]

    def _create(self, call):
        name = f"batch_{len(self.batches)}"
        lines = [json.loads(line) for line in self.files[call.body["input_file_id"]].splitlines()]
        assert len({line["body"]["model"] for line in lines}) == 1
        assert len({line["custom_id"] for line in lines}) == len(lines)
        assert {(line["method"], line["url"]) for line in lines} == {
            ("POST", call.body["endpoint"])
        }
        error = {"message": self.invalid} if self.invalid else None
        if len(lines) > self.queue:
            said = "Enqueued token limit reached. Limit: 90,000 enqueued tokens."
            error = {"code": "token_limit_exceeded", "message": said}
            if self.refuses_at_once:
                return Raw({"error": error}, 400)
        state = {"id": name, "object": "batch", "created_at": int(time.time())}
        self.batches[name] = call.body | state | {"status": "validating"}
        failed = {"status": "failed", "errors": {"data": [error]}}
        self._ends[name] = failed if error else self._run(name, lines)
        return checked(Batch, self.batches[name])

    def _run(self, name, lines):
        end, files = {"status": "completed"}, {}
        for number, line in reversed(list(enumerate(lines))):
            answer = self.answer(call := Call(line["url"], {}, line["body"]))
            if answer is EXPIRED:
                end["status"] = "expired"
            else:
                self.calls.append(call)
            if answer is not None:
                result = result_line(line, answer, f"{name}_{number}")
                good = (result["response"] or {}).get("status_code") == 200
                text = json.dumps(result, ensure_ascii=False) + "\n"
                files.setdefault("output_file_id" if good else "error_file_id", []).append(text)
        return end | {key: self._keep("".join(texts).encode()) for key, texts in files.items()}

    def _poll(self, call, name):
        batch = self.batches[name]
        waiting = self.running or batch["status"] == "validating"
        batch |= {"status": "in_progress"} if waiting else self._ends[name]
        return checked(Batch, batch)

    def _list(self, call):
        """One to a page and oldest first, so that a search has to turn pages."""
        names = list(self.batches)
        after = parse_qs(urlsplit(call.path).query).get("after")
        rest = names[names.index(after[0]) + 1 :] if after else names
        page = [checked(Batch, self.batches[name]) for name in rest[:1]]
        return {"object": "list", "data": page, "has_more": len(rest) > 1}
