"""A simulated model server on loopback that speaks OpenAI, OpenRouter and Ollama.

`answer(call)` returns the reply's text, a `Likely`, or a `Raw` to misbehave in any way at all.
"""

import json
import math
import sys
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote

ALL_PARAMETERS = ["seed", "temperature", "max_tokens", "reasoning", "structured_outputs"]


@dataclass
class Call:
    path: str
    headers: dict
    body: dict
    at: float = field(default_factory=time.monotonic)

    @property
    def model(self):
        return self.body["model"]

    @property
    def system(self):
        first = self.body["messages"][0]
        return first["content"] if first["role"] == "system" else None

    @property
    def prompt(self):
        return self.body["messages"][-1]["content"]

    @property
    def seed(self):
        return self.body.get("options", self.body).get("seed")

    @property
    def schema(self):
        wrapped = self.body.get("response_format", {}).get("json_schema", {})
        return self.body.get("format") or wrapped.get("schema")


@dataclass
class Raw:
    """`body` is JSON or bytes; None hangs up. `drip` is seconds of whitespace to send first."""

    body: object = None
    status: int = 200
    headers: dict = field(default_factory=dict)
    drip: float = 0


@dataclass
class Likely:
    """A one-token reply: each token's probability, the likeliest being the text."""

    tokens: dict

    def raw(self, call):
        top = [{"token": t, "logprob": math.log(p)} for t, p in self.tokens.items() if p]
        top = sorted(top, key=lambda each: -each["logprob"])
        first = [top[0] | {"top_logprobs": top[: call.body.get("top_logprobs", 0)]}]
        first, text = first if call.body.get("logprobs") else None, top[0]["token"]
        if call.path == "/api/chat":
            done = {"done": True, "done_reason": "length", "logprobs": first}
            return Raw({"model": call.model, "message": {"content": text}, **done})
        body = completion(text, "length", model=call.model)
        body["choices"][0]["logprobs"] = first and {"content": first}
        return Raw(body)


def completion(text, finish_reason="stop", *, usage=None, message=(), **extra):
    choice = {"message": {"content": text, **dict(message)}, "finish_reason": finish_reason}
    usage = {"prompt_tokens": 100, "completion_tokens": 20} if usage is None else usage
    return {"choices": [choice], "usage": usage, **extra}


def endpoint(tag="acme", parameters=ALL_PARAMETERS, **extra):
    return {
        "tag": tag,
        "provider_name": tag.title(),
        "supported_parameters": parameters,
        "pricing": {"prompt": "0.000001", "completion": "0.000002"},
        **extra,
    }


class ModelServer:
    def __init__(self, answer):
        self.answer = answer
        # Chat requests, and every other request.
        self.calls, self.lookups = [], []
        self.in_flight = self.most_in_flight = 0
        # What the free endpoints say: OpenRouter's by model id, then Ollama's.
        self.endpoints, self.aliases, self.listed = {}, {}, []
        self.digests, self.show, self.rendered = {}, {}, None
        self.lock = threading.Lock()
        self._http = _Server(("127.0.0.1", 0), _Handler)
        self._http.owner = self
        self.root = f"http://127.0.0.1:{self._http.server_port}"
        self.url = f"{self.root}/v1"

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._http.shutdown()
        self._http.server_close()

    def respond(self, call):
        chat = call.path.partition("?")[0].endswith(("/chat/completions", "/api/chat"))
        if not chat or call.body.get("_debug_render_only"):
            self.lookups.append(call)
            return self._look_up(call)
        with self.lock:
            self.calls.append(call)
            self.in_flight += 1
            self.most_in_flight = max(self.most_in_flight, self.in_flight)
        try:
            given = self.answer(call)
        finally:
            with self.lock:
                self.in_flight -= 1
        if isinstance(given, Raw):
            return given
        if isinstance(given, Likely):
            return given.raw(call)
        if call.path == "/api/chat":
            done = {"done": True, "done_reason": "stop", "prompt_eval_count": 100, "eval_count": 20}
            return Raw({"model": call.model, "message": {"content": given}, **done})
        return Raw(completion(given, model=call.model))

    def _look_up(self, call):
        model = unquote(call.path).removeprefix("/v1/models/").removesuffix("/endpoints")
        if model in self.endpoints:
            resolved = self.aliases.get(model, model)
            return Raw({"data": {"id": resolved, "endpoints": self.endpoints[model]}})
        bare = self.rendered or "<|im_start|>system\n<|im_end|><|im_start|>user\nbarometer-probe"
        known = {
            "/v1/models": {"data": [{"id": id} for id in self.endpoints] + self.listed},
            "/api/tags": {"models": [{"name": n, "digest": d} for n, d in self.digests.items()]},
            "/api/version": {"version": "0.0.0-simulated"},
            "/api/show": self.show,
            "/api/generate": {},
            "/api/chat": {"_debug_info": {"rendered_template": bare}},
        }
        return Raw(known[call.path]) if call.path in known else Raw({"error": "not found"}, 404)


class _Server(ThreadingHTTPServer):
    request_queue_size = 256

    def handle_error(self, request, client_address):
        # Clients hang up on purpose; anything else is a broken test and must be seen.
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        headers = {name.lower(): value for name, value in self.headers.items()}
        given = sent if "multipart" in headers.get("content-type", "") else json.loads(sent or "{}")
        raw = self.server.owner.respond(Call(self.path, headers, given))
        if raw.body is None:
            self.close_connection = True
            return
        body = raw.body if isinstance(raw.body, bytes) else json.dumps(raw.body).encode()
        spaces = int(raw.drip * 20)
        self.send_response(raw.status)
        for name, value in {"Content-Length": spaces + len(body), **raw.headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        for _ in range(spaces):
            self.wfile.write(b" ")
            time.sleep(0.05)
        self.wfile.write(body)

    do_GET = do_POST

    def log_message(self, *_):
        pass
