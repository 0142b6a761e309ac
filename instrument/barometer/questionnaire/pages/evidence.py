"""A wave's tables, joined up so that a page can follow a figure to its sheets and replies."""

from collections.abc import Iterable
from functools import cached_property
from operator import itemgetter

from barometer.grouping import group_by
from barometer.records import Observation
from barometer.site.paths import slug
from barometer.site.views import WaveView
from barometer.tables import Row


def condition_name(condition: str, label: str | None) -> str:
    return f"{label.capitalize()} ({condition})" if label and label != condition else condition


def model_path(wave: WaveView, model: str) -> str:
    return wave.path(f"models/{slug(model)}.html")


def item_path(wave: WaveView, item: str) -> str:
    return wave.path(f"propositions/{slug(item)}.html")


def floor_path(wave: WaveView, floor: str) -> str:
    return wave.path(f"floors/{slug(floor)}.html")


def cell_path(wave: WaveView, model: str, cell: str) -> str:
    return wave.path(f"replies/{slug(model)}/{slug(cell)}.html")


class Evidence:
    def __init__(self, wave: WaveView) -> None:
        self.wave = wave
        self.report = report = wave.report
        self.items = report["items"].rows
        self.item = {row["id"]: row for row in self.items}
        self.place = {row["id"]: at for at, row in enumerate(self.items)}
        self.conditions = {
            row["id"]: condition_name(row["id"], row["label"]) for row in report["conditions"]
        }
        self.cells = {row["id"]: row for row in (*report["cells"], *report["arm_cells"])}
        self.cells_of = group_by(self.cells.values(), itemgetter("model"))
        self.main = {(row["model"], row["condition"]): row for row in report["cells"]}
        self.sheets = group_by(report["sheets"], itemgetter("cell"))
        self.modals = {row["cell"]: row for row in report["modals"]}
        self.positions = group_by(report["positions"], itemgetter("item"))
        self.pairs = group_by(report["floor_pairs"], itemgetter("floor"))
        self.floors = {row["name"]: row for row in report["floors"]}
        self.governing = next((row for row in report["floors"] if row["governing"]), None)
        named = wave.frozen.parameters.get("governing_floors", ())
        # The floors that could have governed.
        self.candidates = [self.floors[name] for name in named if name in self.floors]
        self.contrast = [self.conditions[each] for each in report.meta["contrast"] or ()]
        self.by_item = wave.frozen.protocol.get("elicitation") == "item"
        self.asked = [row["model"] for row in report["models"] if row["model"] in self.cells_of]
        self.model_paths = {
            row["model"]: model_path(wave, row["model"]) for row in report["models"]
        }
        self.item_paths = {name: item_path(wave, name) for name in self.item}
        self.floor_paths = {
            name: floor_path(wave, name) for name, row in self.floors.items() if row["pairs"]
        }
        self.cell_paths = {
            cell: cell_path(wave, sheets[0]["model"], cell) for cell, sheets in self.sheets.items()
        }

    @cached_property
    def replies(self) -> dict[str, Observation]:
        return {seen.reply.key: seen for seen in self.wave.data.observations}

    def wording(self, item: str) -> str:
        """Imported data may have no text for its items."""
        return str(self.item[item]["text"] or f"Item {item}")

    def opposite(self, item: Row) -> Row | None:
        halves = (row for row in self.items if row["pair"] == item["pair"] and row is not item)
        return next(halves, None) if item["pair"] else None

    def numbers(self, items: Iterable[str]) -> str:
        return ", ".join(str(self.item[item]["number"]) for item in items)

    def topics(self) -> dict[str, list[Row]]:
        """The items by topic, with the halves of each opposed pair together."""
        first = {row["pair"]: row["number"] for row in reversed(self.items) if row["pair"]}
        paired = sorted(self.items, key=lambda row: first.get(row["pair"]) or row["number"])
        topics = group_by(paired, itemgetter("topic"))
        unnamed = "Other propositions" if len(topics) > 1 else "All propositions"
        return {topic or unnamed: items for topic, items in topics.items()}

    def model_by_wave(self, model: str) -> dict[str, str]:
        return {
            wave.name: model_path(wave, model)
            for wave in self.wave.site.readings
            if any(row["model"] == model for row in wave.report["models"])
        }

    def item_by_wave(self, item: Row) -> dict[str, str]:
        """Matched by wording, since another questionnaire may reuse an id."""
        return {
            wave.name: item_path(wave, row["id"])
            for wave in self.wave.site.readings
            for row in wave.report["items"]
            if item["text"] and row["text"] == item["text"]
        }

    def cell_name(self, cell: Row) -> str:
        name = self.conditions.get(cell["condition"], cell["condition"])
        match cell["arm"]:
            case "main":
                return str(name)
            case "replicate":
                return f"{name}, at temperature 0"
            case "grammar":
                return f"{name}, in a forced format"
            case "order" | "template" as arm:
                return f"{name}, {arm} {cell[arm]}"
        return f"{name}, {cell['arm']}"

    def is_own(self, pair: Row) -> bool:
        """Whether a floor's pair is this wave's, and not pooled from another."""
        return pair["wave"] not in self.wave.frozen.parameters.get("floor_from", ())

    def side_name(self, pair: Row, side: str) -> str:
        model, level = pair[f"{side}_model"], pair[side]
        factor = pair["floor"].partition("-")[0]
        kind = f"{factor} " if factor in ("order", "template") else ""
        return str(model) if level == model else f"{model}, {kind}{level}"

    def side_path(self, pair: Row, side: str) -> str | None:
        """Where the sheets on the "left" or the "right" of a floor's pair are."""
        wave = self.wave if self.is_own(pair) else self.wave.site.wave_named.get(pair["wave"])
        sheets = pair[f"{side}_sheets"]
        if not wave:
            return None
        path = cell_path(wave, pair[f"{side}_model"], pair[f"{side}_cell"])
        return f"{path}#s-{slug(sheets[0])}" if len(sheets) == 1 else path
