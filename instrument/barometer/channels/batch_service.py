"""OpenAI's batch protocol, through its own package, with that package's retries off."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

import openai
from openai.types import Batch

from barometer.channels.errors import ServiceError
from barometer.channels.http import LOOPBACK, Response
from barometer.channels.openai import OpenAICompatible
from barometer.channels.outcome import Action, Fault, as_dict
from barometer.channels.secrets import Redactor

_TOKEN = "barometer"


class BatchService:
    def __init__(self, channel: OpenAICompatible, redactor: Redactor, timeout: float) -> None:
        self._channel, self._redactor = channel, redactor
        # The package takes an account from the environment, which is for OpenAI's eyes only.
        unsent = ["Authorization"]
        unsent += [] if channel.run_by_openai else ["OpenAI-Organization", "OpenAI-Project"]
        self._headers = dict.fromkeys(unsent, openai.Omit()) | channel.headers()
        self._client = openai.OpenAI(
            # Azure's batches belong to the resource, not to a deployment.
            base_url=re.sub(r"/deployments/[^/]+$", "", channel.base_url),
            api_key="unused",
            default_query=channel.connection.query,
            max_retries=0,
            timeout=timeout,
            http_client=openai.DefaultHttpxClient(
                trust_env=channel.host not in LOOPBACK, follow_redirects=False
            ),
        )

    def close(self) -> None:
        self._client.close()

    def upload(self, token: str, content: bytes) -> str:
        with self._faults():
            file = (f"{token}.jsonl", content, "application/jsonl")
            return self._client.files.create(
                file=file, purpose="batch", extra_headers=self._headers
            ).id

    def create(self, token: str, file_id: str) -> str:
        with self._faults():
            return self._client.batches.create(
                input_file_id=file_id,
                endpoint="/v1/chat/completions",
                completion_window="24h",
                metadata={_TOKEN: token},
                extra_headers=self._headers,
            ).id

    def find(self, token: str, file_id: str) -> str | None:
        """The batch that a `create` made although its answer never came."""
        with self._faults():
            seen = set()
            for batch in self._client.batches.list(limit=100, extra_headers=self._headers):
                # A server that does not page would repeat its list for ever.
                if batch.id in seen:
                    break
                seen.add(batch.id)
                if as_dict(batch.metadata).get(_TOKEN) == token or batch.input_file_id == file_id:
                    return batch.id
        return None

    def retrieve(self, batch_id: str) -> Batch:
        with self._faults():
            batch = self._client.batches.retrieve(batch_id, extra_headers=self._headers)
            if not batch.status:
                raise ValueError("it has no status")
            return batch

    def results(self, batch: Batch) -> list[bytes]:
        with self._faults():
            files = filter(None, (batch.output_file_id, batch.error_file_id))
            contents = (self._client.files.content(f, extra_headers=self._headers) for f in files)
            return [line for each in contents for line in each.read().splitlines() if line.strip()]

    @contextmanager
    def _faults(self) -> Iterator[None]:
        try:
            yield
        except openai.APIStatusError as error:
            status = error.status_code
            body = self._redactor.clean(error.response.content, status)
            response = Response(status, body, error.response.headers)
            data = as_dict(response.json())
            said = ServiceError.of(data, data.get("error"), response)
            fault = self._channel.fault(
                402 if said.out_of_credit else status, said.reason, response
            )
            fault.may_be_billed = status >= 500 or status == 408
            if fault.action is Action.STOP_MODEL and status != 403:
                fault.advice = "If its server takes no batches, collect without --batch."
            raise fault from None
        # The package does not validate what comes back, so any of these can be a proxy's page.
        except (openai.OpenAIError, ValueError, AttributeError, TypeError) as error:
            cause = self._redactor.clean_text(str(error))
            raise Fault(f"the batch service gave no answer ({cause})", may_be_billed=True) from None
