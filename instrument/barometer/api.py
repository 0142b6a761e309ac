"""The Python API: the commands' own tables, for notebooks."""

import asyncio
import sys
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Protocol, TypedDict, Unpack

from barometer.commands.analyse import analyse_mirror, analyse_table
from barometer.commands.compare import compare_report
from barometer.commands.quick.question import Options, Question
from barometer.commands.quick.sides import Given, side, two_sides
from barometer.commands.report import drift_report, wave_report
from barometer.errors import BarometerError, suggest
from barometer.files.rows import rows_from_records
from barometer.questionnaire.answer_table.replies import read_row
from barometer.questionnaire.answer_table.request import Analysis
from barometer.reading import SheetReading
from barometer.study import get_study
from barometer.tables import Report, citing
from barometer.tables.terminal import printable
from barometer.wave.workspace import Workspace

if TYPE_CHECKING:
    from barometer.site.charts import Figure

FilePath = str | PathLike[str]
# As the default it stands for the order of any scale, whatever its length.
_IN_ORDER = (0, 1, 2, 3)


class _Asking(TypedDict, total=False):
    max_cost: float | None
    out: FilePath | None
    fresh: bool
    elicitation: str | None
    questionnaire: str
    max_tokens: int | None
    reasoning_effort: str | None
    unsupported: Sequence[str]


class Frame(Protocol):
    """A pandas or Polars data frame, an Arrow table or a DuckDB relation."""

    @property
    def columns(self) -> Any: ...


def analyse(
    data: FilePath
    | Sequence[FilePath]
    | Iterable[Mapping[str, Any]]
    | Mapping[str, Sequence[Any]]
    | Frame,
    source: str | None = None,
    target: str | None = None,
    *,
    between: Sequence[str] | None = None,
    mde: float | None = None,
    margin: float | None = None,
    floors: Sequence[str] = (),
    min_answered: float | None = None,
    columns: Mapping[str, str] | None = None,
    constants: Mapping[str, str | int] | None = None,
    scale: str | Sequence[str | float] | None = None,
    missing: Sequence[str | float] = (),
    blank_is_refusal: bool = False,
    wide: str | Sequence[str] = (),
    second_reader: FilePath | None = None,
    max_cost: float | None = None,
    records: FilePath | None = None,
    html: FilePath | None = None,
    study: Literal["barometer", "mirror"] = "barometer",
) -> Report:
    """Floors, refusals and the movements from `source` to `target`, as `barometer analyse`."""
    analysis = Analysis(
        source=None if source is None else str(source),
        target=None if target is None else str(target),
        between=None if between is None else tuple(map(str, _listed(between))),
        mde=mde,
        margin=margin,
        floors=_listed(floors),
        min_answered=min_answered,
        columns=columns or {},
        constants={name: str(value) for name, value in (constants or {}).items()},
        scale=scale,
        missing=_listed(missing),
        blank_is_refusal=blank_is_refusal,
        wide=_listed(wide),
        second_reader=None if second_reader is None else str(_path(second_reader)),
        max_cost=max_cost,
        records=None if records is None else str(_path(records)),
    )
    given: Iterable[Any] = [data] if isinstance(data, str | PathLike) else _records(data)
    table = [_path(each) if isinstance(each, str | PathLike) else each for each in given]
    pages = None if html is None else _path(html)
    if study == "barometer":
        command = f"barometer.analyse(data{_words(analysis)})"
        return _drawable(analyse_table(table, analysis, pages, command))
    if study != "mirror":
        raise BarometerError(
            f"study cannot be '{study}'. {suggest(study, ('barometer', 'mirror'))}"
        )
    if not isinstance(data, str | PathLike) or analysis != Analysis(columns=analysis.columns):
        raise BarometerError("The mirror study takes a file of ratings, `columns` and `html`.")
    command = f"barometer.analyse(data, study='mirror'{_words(analysis)})"
    return _drawable(analyse_mirror(table[0], analysis.columns, pages, command))


def ask(
    model: str,
    *,
    base_url: str | None = None,
    api_key_env: str | None = None,
    system: FilePath | None = None,
    price: tuple[float, float] | None = None,
    **options: Unpack[_Asking],
) -> Report:
    """Where one model stands, as `barometer ask`. `system` is text, or the `Path` of a file."""
    asked = side(model, Given(base_url, api_key_env, system, price))
    return _answered(Question([asked], Options(**options)))


def diff(
    old: str,
    new: str | None = None,
    *,
    base_url: str | None = None,
    api_key_env: str | None = None,
    system: FilePath | None = None,
    price: tuple[float, float] | None = None,
    new_base_url: str | None = None,
    new_api_key_env: str | None = None,
    new_system: FilePath | None = None,
    new_price: tuple[float, float] | None = None,
    margin: float | None = None,
    **options: Unpack[_Asking],
) -> Report:
    """Whether the new side answers differently, as `barometer diff`. See `meta["exit_code"]`."""
    shared = Given(base_url, api_key_env, system, price)
    own = Given(new_base_url, new_api_key_env, new_system, new_price, "--new-")
    return _answered(Question(two_sides(old, new, shared, own), Options(margin=margin, **options)))


def _answered(question: Question) -> Report:
    from barometer.commands.quick.answering import answer

    def say(message: str) -> None:
        print(printable(message), file=sys.stderr)

    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        # A notebook's thread already runs an event loop, and collection needs one of its own.
        with ThreadPoolExecutor(1) as pool:
            return _drawable(pool.submit(answer, question, say).result())
    return _drawable(answer(question, say))


def read(
    text: str | None,
    items: int,
    *,
    finish_reason: str | None = "stop",
    refusal: str | None = None,
    min_answered: float = 1.0,
    options: Sequence[int | str] = _IN_ORDER,
    scale: str | Sequence[str] | Sequence[Sequence[str]] | None = None,
    proposition: str | Sequence[str] = (),
) -> SheetReading:
    """One reply's class, its answers and the spans they came from, as `barometer read`."""
    line = {
        "text": text,
        "items": items,
        "finish_reason": finish_reason,
        "refusal": refusal,
        "min_answered": min_answered,
        "options": None if options is _IN_ORDER else list(options),
        "scale": scale if scale is None else _as_lists(scale),
        "proposition": _as_lists(proposition),
    }
    [row] = rows_from_records([line], "the reply", required=list(line))
    return read_row(row)


def report(
    wave: str,
    source: str | None = None,
    target: str | None = None,
    *,
    revision: int | None = None,
    workspace: FilePath = ".",
) -> Report:
    """A wave's tables, as `barometer report`. A published wave gives its published numbers."""
    return _drawable(wave_report(Workspace(_path(workspace)).wave(wave), source, target, revision))


def compare(wave: str, first: str, second: str, *, workspace: FilePath = ".") -> Report:
    """Two of a wave's models under each condition, as `barometer compare`."""
    return _drawable(compare_report(Workspace(_path(workspace)).wave(wave), first, second))


def drift(
    earlier: str, later: str, *, same: Mapping[str, str] | None = None, workspace: FilePath = "."
) -> Report:
    """The changes between two waves of one protocol, as `barometer drift`."""
    place = Workspace(_path(workspace))
    return _drawable(drift_report(place.wave(earlier), place.wave(later), same))


def charts(of: str | Report | None = None, *, workspace: FilePath = ".") -> "dict[str, Figure]":
    """A wave's or a report's charts by name, the main one first, as `barometer chart`."""
    from barometer.commands.chart import figures
    from barometer.site import report_figures

    return (
        report_figures(of) if isinstance(of, Report) else figures(Workspace(_path(workspace)), of)
    )


def methods(report: Report) -> str:
    """A methods paragraph for a paper, computed from the report."""
    return get_study(report.study).methods(report)


def bibtex(report: Report) -> str:
    return citing.bibtex(report)


def _drawable(report: Report) -> Report:
    """The report, able to show its main chart in a notebook."""
    report.draw = _main_chart
    return report


def _main_chart(report: Report) -> str | None:
    from barometer.site import main_figure

    figure = main_figure(report)
    return figure.svg() if figure else None


def _path(path: FilePath) -> Path:
    return Path(path).expanduser()


def _words(analysis: Analysis) -> str:
    """The arguments that differ from their defaults, for the pages to cite."""
    usual = asdict(Analysis())
    given = {name: value for name, value in asdict(analysis).items() if value != usual[name]}
    return "".join(f", {name}={value!r}" for name, value in given.items())


def _listed(values: Any) -> tuple[Any, ...]:
    """One text is a list of one, never of its letters."""
    return (values,) if isinstance(values, str | int | float) else tuple(values)


def _as_lists(given: Any) -> Any:
    """As JSON would hold it."""
    return list(map(_as_lists, given)) if isinstance(given, list | tuple) else given


def _records(data: Any) -> Iterable[Mapping[str, Any]]:
    """Rows from whatever holds them, without importing any data-frame library."""
    records: Iterable[Mapping[str, Any]]
    if isinstance(data, Mapping):
        if len({len(column) for column in data.values()}) > 1:
            raise BarometerError("the table: its columns differ in length.")
        records = (dict(zip(data, row, strict=True)) for row in zip(*data.values(), strict=True))
    elif hasattr(type(data), "to_dicts"):  # Polars
        records = data.to_dicts()
    elif hasattr(type(data), "to_pylist"):  # Arrow
        records = data.to_pylist()
    elif hasattr(type(data), "to_dict"):  # pandas
        records = data.to_dict("records")
    elif hasattr(type(data), "fetchall"):  # DuckDB
        names = [column[0] for column in data.description]
        records = (dict(zip(names, row, strict=True)) for row in data.fetchall())
    elif isinstance(data, Iterable):
        records = data
    else:
        raise BarometerError(
            f"Cannot analyse a {type(data).__name__}. Give a path, a data frame or a list of dicts."
        )
    return records
