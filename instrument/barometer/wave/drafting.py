"""What a wave's files say now, as a freeze that no server has been asked about."""

import hashlib
from dataclasses import dataclass, replace

from barometer.errors import BarometerError
from barometer.files.settings import Settings
from barometer.hashing import digest
from barometer.protocol import Frozen
from barometer.protocol.frozen import differences
from barometer.protocol.panel import Connection, Panel, load_panel
from barometer.study import MAIN_STUDY, STUDIES, Context, Study, get_study
from barometer.version import __version__
from barometer.wave.workspace import Wave

MAX_REQUESTS = 500_000
_LISTED_DIFFERENCES = 12


@dataclass(frozen=True)
class Draft:
    frozen: Frozen
    connections: dict[str, Connection]


def study_named_in(file: Settings) -> Study:
    return get_study(file.choice("study", STUDIES, MAIN_STUDY))


def draft(wave: Wave, earlier: Frozen | None = None) -> Draft:
    """`earlier` is the wave's own freeze, when the files are being checked against it."""
    file = Settings.load(wave.required_settings_file())
    study = study_named_in(file)
    panel = _panel(wave, file, "panel")
    judged = study.needs_judges or file.has(study.judges_key)
    judges = _panel(wave, file, study.judges_key) if judged else Panel("", [], {})
    _check_shared_models(file, study.judges_key, panel, judges)
    words = {key: file.text(key, "") for key in ("title", "description")}

    def other_waves() -> list[Frozen]:
        others = (each.frozen() for each in wave.workspace.frozen_waves() if each != wave)
        return [other for other in others if other.study == study.name]

    own = earlier if earlier and earlier.study == study.name else None
    context = Context(wave.workspace.root, wave.folder, panel.asked, judges.asked, own, other_waves)
    design = study.design(file, context)
    file.finish()
    frozen = Frozen(
        wave.name,
        study.name,
        design.protocol,
        design.parameters,
        panel.models,
        judges.asked,
        panel.criterion,
        notes={**words, "tool_version": __version__, "reader_version": study.reader_version},
    )
    frozen = replace(frozen, requests_hash=requests_hash(frozen))
    return Draft(frozen, judges.connections | panel.connections)


def checked_draft(wave: Wave) -> Draft:
    """The wave's freeze with today's connections, provided that its files still agree with it."""
    frozen = wave.frozen()
    current = draft(wave, frozen)
    if changed := changes(frozen, current.frozen):
        lines = changed[:_LISTED_DIFFERENCES]
        lines += [f"and {len(changed) - len(lines)} more"] * (len(changed) > len(lines))
        raise BarometerError(
            f"The files of '{wave.name}' differ from {wave.frozen_file}:\n"
            + "".join(f"  {line}\n" for line in lines)
            + f"Undo the change, or start another wave with `barometer next {wave.name} NEW`. "
            f"A mistake that no reply depends on yet can be mended with `barometer freeze "
            f"{wave.name} --amend`."
        )
    return Draft(frozen, current.connections)


def changes(frozen: Frozen, current: Frozen) -> list[str]:
    """What differs, apart from what only a server can say, and the names that no model sees."""
    found = differences(_identity(frozen).hashed_content(), _identity(current).hashed_content())
    # The requests follow from the rest, so they are news only when nothing else differs.
    return [line for line in found if not line.startswith("requests_hash")] or [
        f"{line} (this release words the requests differently)" for line in found
    ]


def new_names(wave: Wave) -> dict[str, str]:
    """The names that the panel files now give to frozen models, where those differ."""
    frozen = wave.frozen()
    try:
        file = Settings.load(wave.required_settings_file())
        keys = [key for key in ("panel", study_named_in(file).judges_key) if file.has(key)]
        listed = [model for key in keys for model in _panel(wave, file, key).models]
    except BarometerError:
        # An imported wave may have no panel file, and needs none to be read.
        return {}
    known = {model.id: model.name for model in (*frozen.panel, *frozen.judges)}
    return {m.id: m.name for m in listed if m.name and known.get(m.id, m.name) != m.name}


def requests_hash(frozen: Frozen) -> str:
    total = hashlib.sha256()
    for number, request in enumerate(get_study(frozen.study).requests(frozen, {})):
        if number >= MAX_REQUESTS:
            raise BarometerError(
                f"The wave '{frozen.wave}' needs more than the limit of {MAX_REQUESTS:,} requests. "
                "Use fewer runs, items or models."
            )
        wording: list[object] = [request.key, request.system, request.prompt, request.schema]
        # Only where it is set, so that waves without it keep their hash.
        wording += [request.top_logprobs] if request.top_logprobs else []
        total.update(
            digest([wording, request.seed, request.temperature, request.max_tokens]).encode()
        )
    return total.hexdigest()


def _identity(frozen: Frozen) -> Frozen:
    return replace(
        frozen,
        panel=[replace(model, pins={}, name=None) for model in frozen.panel],
        judges=[replace(model, pins={}, name=None) for model in frozen.judges],
    )


def _panel(wave: Wave, file: Settings, key: str) -> Panel:
    name = file.text(key)
    try:
        path = wave.workspace.panel_file(name)
    except BarometerError as error:
        raise file.error(key, f"is wrong: {error}") from error
    return load_panel(path)


def _check_shared_models(file: Settings, key: str, panel: Panel, judges: Panel) -> None:
    authors = {model.id: model for model in panel.asked}
    for judge in judges.asked:
        author = authors.get(judge.id, judge)
        if (author.channel, author.settings) != (judge.channel, judge.settings):
            raise file.error(
                key, f"lists {judge.id} with another channel or settings than the panel does"
            )
