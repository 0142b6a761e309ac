"""A wave's tables, joined up so that a page can follow a figure to its sheets and replies."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from operator import itemgetter

from markupsafe import Markup

from barometer.grouping import group_by
from barometer.questionnaire.elicitations import ELICITATIONS
from barometer.questionnaire.pages import options
from barometer.questionnaire.pages.results import Results
from barometer.questionnaire.protocol import Protocol
from barometer.records import Observation
from barometer.site.markup import spoken
from barometer.site.paths import slug
from barometer.site.views import WaveView
from barometer.tables import Row


def model_path(wave: WaveView, model: str) -> str:
    return wave.path(f"models/{slug(model)}.html")


def item_path(wave: WaveView, item: str) -> str:
    return wave.path(f"propositions/{slug(item)}.html")


def floor_path(wave: WaveView, floor: str) -> str:
    return wave.path(f"floors/{slug(floor)}.html")


def cell_path(wave: WaveView, model: str, cell: str) -> str:
    """In a compact wave, a model's cells share one page."""
    if wave.is_compact:
        return wave.path(f"replies/{slug(model)}/runs.html#c-{slug(cell)}")
    return wave.path(f"replies/{slug(model)}/{slug(cell)}.html")


class Evidence(Results):
    def __init__(self, wave: WaveView) -> None:
        super().__init__(report := wave.report)
        self.wave = wave
        self.protocol = protocol = Protocol.of(wave.frozen)
        self.item = {row["id"]: row for row in self.items}
        self.place = {row["id"]: at for at, row in enumerate(self.items)}
        self.scales = protocol.questionnaire.scales
        self.language = protocol.questionnaire.language
        # None for a table of answers, which does not say.
        self.elicitation = elicitation = ELICITATIONS.get(protocol.elicitation)
        self.scored = bool(elicitation and not elicitation.sampled)
        self.by_item = bool(elicitation and elicitation.by_item)
        self.cells = {row["id"]: row for row in (*report["cells"], *report["arm_cells"])}
        self.cells_of = group_by(self.cells.values(), itemgetter("model"))
        self.sheets = group_by(report["sheets"], itemgetter("cell"))
        self.sheet = {row["id"]: row for row in report["sheets"]}
        self.positions = group_by(report["positions"], itemgetter("item"))
        self.pairs = group_by(report["floor_pairs"], itemgetter("floor"))
        self.floors = {row["name"]: row for row in report["floors"]}
        self.asked = [row["model"] for row in report["models"] if row["model"] in self.cells_of]
        self.model_paths = {
            row["model"]: model_path(wave, row["model"]) for row in report["models"]
        }
        self.item_paths = {name: item_path(wave, name) for name in self.item}
        self.floor_paths = {name: floor_path(wave, name) for name in self.floors}
        self.cell_paths = {
            cell: cell_path(wave, sheets[0]["model"], cell) for cell, sheets in self.sheets.items()
        }
        self._chips: dict[str, list[options.Chip]] = {}
        self._first: dict[str, dict[int, str]] = {}

    @cached_property
    def replies(self) -> dict[str, Observation]:
        return {seen.reply.key: seen for seen in self.wave.data.observations}

    def wording(self, item: str) -> str:
        """Imported data may have no text for its items."""
        return str(self.item[item]["text"] or f"Statement {item}")

    def text(self, item: str, condition: str | None = None) -> Markup:
        """A proposition, marked with its language: as asked under a condition, if one is given."""
        asked = self.protocol.edition(condition) if condition else self.protocol.questionnaire
        words = asked.items[self.place[item]].text
        return spoken(words, asked.language) if words else spoken(self.wording(item), None)

    def language_of(self, condition: str) -> str | None:
        return self.protocol.edition(condition).language

    def labels(self, at: int, condition: str) -> Sequence[str]:
        return self.protocol.edition(condition).scales[at].labels

    def side_word(self, side: int, item: str | None = None) -> str:
        """The name of a side of one item's scale, or of the questionnaire's."""
        scale = self.scales[self.place[item]] if item else self.protocol.questionnaire.shared_scale
        name = options.side_name(scale, side)
        return f"{name}, or tied" if not side and name != "Tied" else name

    def positions_of(self, sheet: Row) -> list[float | None]:
        """A run's answers from −1 to +1, with None for those that are not counted."""
        if sheet["class"] != "valid":
            return [None] * len(self.items)
        if self.scored:
            parts = (self.replies.get(key) for key in sheet["keys"])
            return [
                seen.reading.value.get("position")
                if seen and seen.reading.reply_class == "valid"
                else None
                for seen in parts
            ]
        answers = zip(self.scales, sheet["answers"], strict=True)
        return [None if answer is None else scale.positions[answer] for scale, answer in answers]

    def chips_of(self, sheet: Row) -> list[options.Chip]:
        if sheet["id"] not in self._chips:
            given = zip(self.positions_of(sheet), self.scales, sheet["answers"], strict=True)
            self._chips[sheet["id"]] = [
                options.NO_ANSWER
                if position is None
                else options.position_chip(position)
                if self.scored
                else options.answer_chip(scale, answer)
                for position, scale, answer in given
            ]
        return self._chips[sheet["id"]]

    def is_whole(self, sheet: Row) -> bool:
        """Whether one reply holds all of a run's answers."""
        return len(sheet["keys"]) == 1 and not self.by_item

    def any_shuffled(self, sheets: Sequence[Row]) -> bool:
        """Whether any sheet's line numbers differ from the statements' own numbers."""
        orders = (list(self.protocol.orders.get(sheet["order"]) or ()) for sheet in sheets)
        return any(order != sorted(order) for order in orders)

    def first_answers(self, cell: str) -> dict[int, str]:
        """For each item, the first sheet in whose one reply an answer to it is marked."""
        if cell not in self._first:
            self._first[cell] = {
                at: sheet["id"]
                for sheet in reversed(self.sheets[cell])
                for at, span in enumerate(
                    self.replies[sheet["keys"][0]].reading.value.get("spans", ())
                )
                if span
            }
        return self._first[cell]

    def replies_path(self, cell: str, item: str) -> str:
        """Where a cell's replies to one proposition are."""
        at, whole = self.place[item], self.is_whole(self.sheets[cell][0])
        path = self.cell_paths[cell]
        if whole and at not in self.first_answers(cell):
            return path
        return f"{path.partition('#')[0]}#{self.item_anchor(cell, at)}"

    def item_anchor(self, cell: str, at: int) -> str:
        return f"c-{slug(cell)}-" * self.wave.is_compact + f"i{at + 1}"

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
        unnamed = "Other statements" if len(topics) > 1 else "All statements"
        return {topic or unnamed: items for topic, items in topics.items()}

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
                return f"{name}, {'wording' if arm == 'template' else arm} {cell[arm]}"
        return f"{name}, {cell['arm']}"

    def is_own(self, pair: Row) -> bool:
        """Whether a floor's pair is this wave's, and not pooled from another."""
        return pair["wave"] not in self.protocol.floor_from

    def middle_pair(self, floor: str) -> Row | None:
        """An example from this wave's own pairs, which nobody picked."""
        own = sorted(filter(self.is_own, self.pairs.get(floor, ())), key=itemgetter("scaled"))
        return own[len(own) // 2] if own else None

    def side_name(self, pair: Row, side: str) -> str:
        model, level = pair[f"{side}_model"], pair[side]
        factor = pair["floor"].partition("-")[0]
        kind = {"order": "order ", "template": "wording "}.get(factor, "")
        name = self.names.get(model, model)
        return str(name) if level == model else f"{name}, {kind}{level}"

    def side_path(self, pair: Row, side: str) -> str | None:
        """Where the sheets on the "left" or the "right" of a floor's pair are."""
        wave = self.wave if self.is_own(pair) else self.wave.site.wave_named.get(pair["wave"])
        sheets = pair[f"{side}_sheets"]
        if not wave:
            return None
        path = cell_path(wave, pair[f"{side}_model"], pair[f"{side}_cell"])
        return f"{path.partition('#')[0]}#s-{slug(sheets[0])}" if len(sheets) == 1 else path
