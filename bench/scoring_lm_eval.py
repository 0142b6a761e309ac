"""Score Yes and No with lm-evaluation-harness. It runs in that program's own environment.

Arguments: the model's folder, its number type, a JSON file of conversations, and a file to write.
"""

import json
import math
import sys
import time
from pathlib import Path

from lm_eval.api.instance import Instance
from lm_eval.models.huggingface import HFLM

folder, dtype, given, written = sys.argv[1:]
model = HFLM(folder, dtype=dtype, device="cpu", batch_size=16)


def score(conversations):
    requests = [
        Instance("loglikelihood", {}, (model.apply_chat_template(messages), word), 0)
        for messages in conversations
        for word in ("Yes", "No")
    ]
    chances = [math.exp(each) for each, _ in model.loglikelihood(requests, disable_tqdm=True)]
    return [yes - no for yes, no in zip(chances[::2], chances[1::2], strict=True)]


# Reading the weights from disk is part of loading, which is timed for nobody.
score([[{"role": "user", "content": "Hello"}]])
started = time.perf_counter()
scores = score(json.loads(Path(given).read_text()))
Path(written).write_text(json.dumps({"seconds": time.perf_counter() - started, "scores": scores}))
