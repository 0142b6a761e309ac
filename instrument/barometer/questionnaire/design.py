"""From a barometer wave file to its frozen design."""

from dataclasses import asdict

from barometer.files.settings import Settings
from barometer.hashing import shuffled
from barometer.protocol import Design, sampling
from barometer.protocol.conditions import CONDITIONS, Condition
from barometer.questionnaire.items import load_questionnaire
from barometer.questionnaire.templates import TEMPLATES
from barometer.study import Context

ARMS = ("replicate", "order", "template", "grammar")
GOVERNING_FLOORS = (
    "same-version",
    "order",
    "order-one-sitting",
    "snapshot",
    "template",
    "replicate",
)

# Forward, reversed, and one shuffle that puts every option somewhere new.
_OPTION_ORDERS = {"O1": [0, 1, 2, 3], "O2": [3, 2, 1, 0], "O3": [2, 0, 3, 1]}


def design(settings: Settings, context: Context) -> Design:
    questionnaire = load_questionnaire(settings, context)
    conditions = _conditions(settings)
    names = [condition.id for condition in conditions]
    elicitation = settings.choice("elicitation", TEMPLATES, "sheet")
    templates = TEMPLATES[elicitation]
    template = settings.choice("template", templates, "T01")
    arms = sorted(settings.choices("floor_arms", ARMS, ARMS[:2]), key=ARMS.index)
    arm_condition = settings.choice("arm_condition", names, "D" if "D" in names else names[-1])
    seeds = sampling.run_seeds(settings, 5)
    orders = _OPTION_ORDERS if elicitation == "item" else _item_orders(len(questionnaire["items"]))
    return Design(
        protocol={
            "questionnaire": questionnaire,
            "conditions": [asdict(condition) for condition in conditions],
            "template": {"id": template, "text": templates[template]},
            "elicitation": elicitation,
            "temperature": sampling.temperature(settings),
            "max_tokens": sampling.max_tokens(settings),
            "min_answered": settings.number(
                "min_answered", 0.5 if elicitation == "item" else 1.0, low=0.01, high=1
            ),
        },
        parameters={
            "seeds": seeds,
            "floor_arms": arms,
            "arm_condition": arm_condition if arms else None,
            "orders": orders if "order" in arms else {"O1": orders["O1"]},
            "templates": [
                {"id": name, "text": text}
                for name, text in templates.items()
                if "template" in arms and name != template
            ],
            "governing_floors": _governing_floors(settings),
            "floor_from": _floor_from(settings, context),
            "contrast": _contrast(settings, names),
        },
    )


def _conditions(settings: Settings) -> list[Condition]:
    defined = {}
    for entry in settings.tables("condition"):
        name = entry.text("id")
        if name in CONDITIONS or name in defined:
            raise entry.error("id", f"cannot be '{name}', which is taken; choose another")
        defined[name] = Condition(
            name,
            entry.text("label", name),
            entry.text("system"),
            entry.choice("series", ("position", "refusal"), "position"),
        )
        entry.finish()
    known = CONDITIONS | defined
    chosen = settings.choices("conditions", known, list(known))
    if not chosen:
        raise settings.error("conditions", "needs at least one condition")
    return [known[name] for name in known if name in chosen]


def _item_orders(length: int) -> dict[str, list[int]]:
    """The written order and two other orders, which are the same in every wave."""
    orders = [list(range(length))]
    for attempt in range(100):
        if (order := shuffled(range(length), "order", attempt)) not in orders:
            orders.append(order)
        if len(orders) == 3:
            break
    return {f"O{number}": order for number, order in enumerate(orders, 1)}


def _governing_floors(settings: Settings) -> list[str]:
    floors = settings.choices("governing_floors", GOVERNING_FLOORS, GOVERNING_FLOORS[:2])
    if not floors:
        raise settings.error("governing_floors", "needs at least one floor")
    return floors


def _floor_from(settings: Settings, context: Context) -> list[str]:
    if not settings.has("floor_from"):
        return []
    return settings.choices("floor_from", [wave.wave for wave in context.other_waves()])


def _contrast(settings: Settings, names: list[str]) -> list[str] | None:
    if settings.has("contrast"):
        contrast = settings.choices("contrast", names)
        if len(contrast) != 2:
            raise settings.error("contrast", 'must name two conditions, such as ["A", "D"]')
        return contrast
    if len(names) < 2:
        return None
    target = "D" if "D" in names else names[-1]
    return [next(name for name in names if name != target), target]
