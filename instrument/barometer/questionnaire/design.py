"""From a wave file of the main study to its frozen design.

A key is stored only where it is set, so that a wave file without it keeps its hash and its series.
"""

import warnings
from typing import Any

from barometer.errors import Notice
from barometer.files.settings import Settings
from barometer.languages import ENGLISH
from barometer.protocol import Design, Frozen, sampling
from barometer.protocol.conditions import Condition
from barometer.protocol.typed import Typed
from barometer.questionnaire.conditions import controls, load_conditions
from barometer.questionnaire.editions import load_editions
from barometer.questionnaire.elicitations import ELICITATIONS, Elicitation
from barometer.questionnaire.hypotheses import load_hypotheses
from barometer.questionnaire.protocol import LOW_MASS, MARGIN, Questionnaire, Template
from barometer.questionnaire.wordings import Texts, load_wordings
from barometer.study import Context

ARMS = ("replicate", "order", "template", "grammar")
SWEEPS = ("order", "template")
GOVERNING_FLOORS = (
    "same-version",
    "order",
    "order-one-sitting",
    "snapshot",
    "template",
    "replicate",
)
# The orders, and the wordings, that an arm compares.
_IN_AN_ARM = 3
_MOST_SWEPT_ORDERS = 200
# With fewer than eight wordings, the t test over them makes too many false calls.
_USUAL_WORDINGS = 8
_FEWEST_RUNS = 8
_USUAL_RUNS, _USUAL_MOST_RUNS, _MOST_RUNS = 5, 15, 100


def design(settings: Settings, context: Context) -> Design:
    elicitation = ELICITATIONS[settings.choice("elicitation", ELICITATIONS, "sheet")]
    editions, personas = load_editions(settings, context, elicitation.scale)
    for edition in editions:
        if objection := elicitation.objection(edition):
            raise settings.error("elicitation", f"cannot be '{elicitation.name}' here: {objection}")
    questionnaire = editions[0]
    asked = load_conditions(settings, editions, frozen=context.frozen is not None)
    conditions = [*asked, *controls(settings, questionnaire, personas)]
    names = [condition.id for condition in conditions]
    if taken := [name for name in names if names.count(name) > 1]:
        raise settings.error("condition", f"cannot have the id '{taken[0]}', which is taken")
    pools = load_wordings(settings, elicitation, editions)
    if elicitation.sampled:
        one_order = False
        sweep, arms, stages, wordings = _sampled_runs(settings, pools)
    else:
        per_wording = settings.integer("orders_per_wording", 2, low=1, high=2)
        one_order = per_wording == 1
        sweep, arms, stages, wordings = _wording_runs(settings, pools, per_wording, context.frozen)
    seeds, *later_seeds = stages
    arm_condition = settings.choice("arm_condition", names, _commit_or_last(asked))
    models = [model.id for model in context.panel]
    between = _between(settings, models)
    runs = len(seeds) * len(stages) * len(conditions) * (len(between) or 1)
    swept_orders = min(runs, _MOST_SWEPT_ORDERS) if "order" in sweep else 0
    orders = elicitation.orders(questionnaire, max(swept_orders, _IN_AN_ARM * ("order" in arms), 1))
    languages = [None, *(edition.language or ENGLISH for edition in editions[1:])]
    templates = {
        language: [Template(id=name, text=text, language=language) for name, text in pool.items()]
        for language, pool in zip(languages, pools, strict=True)
    }
    main, *other_wordings = (each for own in templates.values() for each in own[:wordings])
    for_arm = templates[conditions[names.index(arm_condition)].language][1:_IN_AN_ARM]
    margin = settings.number("margin", MARGIN, low=0.01, high=0.5)
    return Design(
        protocol={
            "questionnaire": _stored_questionnaire(questionnaire),
            "conditions": [condition.stored() for condition in conditions],
            "template": _stored(main),
            "elicitation": elicitation.name,
            "temperature": sampling.temperature(settings, elicitation.temperature),
            "max_tokens": sampling.max_tokens(settings, elicitation.max_tokens),
            "min_answered": settings.number(
                "min_answered", elicitation.min_answered, low=0.01, high=1
            ),
        }
        | _those_set(
            translations=[
                _stored_questionnaire(each) | {"language": each.language or ENGLISH}
                for each in editions[1:]
            ],
            wordings=[_stored(each) for each in other_wordings],
            sweep=sweep,
            one_order=one_order,
            min_mass=_min_mass(settings, elicitation),
        ),
        parameters={
            "seeds": seeds,
            "floor_arms": arms,
            "arm_condition": arm_condition if arms else None,
            "orders": {f"O{number}": order for number, order in enumerate(orders, 1)},
            "templates": [_stored(each) for each in for_arm if "template" in arms],
            "governing_floors": _governing_floors(settings),
            "floor_from": _floor_from(settings, context),
            "contrast": _contrast(settings, names, asked),
        }
        | _those_set(
            hypotheses=[
                _stored(each)
                for each in load_hypotheses(
                    settings, questionnaire, models, names, not elicitation.sampled
                )
            ],
            descriptions={
                each.id: each.given_description for each in asked if each.given_description
            },
            between=between,
            later_seeds=later_seeds,
            margin=None if margin == MARGIN else margin,
            same=_same(settings, models),
            second_reader=_second_reader(settings, context, elicitation),
        ),
    )


# What is swept, the floor arms, the seeds of each stage, and how many wordings the main arm uses.
_Runs = tuple[list[str], list[str], list[list[int]], int]


def _sampled_runs(settings: Settings, pools: list[Texts]) -> _Runs:
    sweep = sorted(settings.choices("sweep", SWEEPS, []))
    arms = sorted(settings.choices("floor_arms", ARMS, ARMS[:2]), key=ARMS.index)
    wordings = min(map(len, pools))
    for key, chosen in (("sweep", sweep), ("floor_arms", arms)):
        if "template" in chosen and wordings < 2:
            raise settings.error(key, "lists 'template', which needs a second [[template]]")
    if _is_auto(settings):
        first = sampling.first_seed(settings)
        most = settings.integer("most_runs", _USUAL_MOST_RUNS, low=_USUAL_RUNS, high=_MOST_RUNS)
        if most % _USUAL_RUNS:
            raise settings.error("most_runs", f"must be a multiple of {_USUAL_RUNS}")
        starts = range(first, first + most, _USUAL_RUNS)
        stages = [list(range(start, start + _USUAL_RUNS)) for start in starts]
    elif settings.has("most_runs"):
        raise settings.error("most_runs", 'applies only with runs = "auto"')
    else:
        stages = [sampling.run_seeds(settings, _USUAL_RUNS)]
    return sweep, arms, stages, wordings if "template" in sweep else 1


def _is_auto(settings: Settings) -> bool:
    runs = settings.value("runs", _USUAL_RUNS)
    if isinstance(runs, str) and runs.strip().casefold() != "auto":
        raise settings.error("runs", f'must be a whole number or "auto", not {runs!r}')
    return isinstance(runs, str)


def _wording_runs(
    settings: Settings, pools: list[Texts], orders: int, frozen: Frozen | None
) -> _Runs:
    """Probabilities hardly vary between repeats, so the runs are each wording in its orders."""
    settings.choices("sweep", SWEEPS, [])
    if settings.choices("floor_arms", ARMS, []):
        _warn(settings, "'floor_arms' adds nothing to probabilities, whose runs give their floors.")
    wordings = min(map(len, pools))
    # The runs are even in number, so that each option comes first as often as the other.
    most = orders * wordings // 2 * 2
    if most < 6:
        fewest = "three" if orders == 2 else "six"
        raise settings.error("template", f"needs at least {fewest} wordings for probabilities")
    # A frozen wave keeps its number of wordings, however many have been shipped since.
    usual = min(most, len(frozen.parameters["seeds"]) if frozen else orders * _USUAL_WORDINGS)
    asked = usual if _is_auto(settings) else len(sampling.run_seeds(settings, usual))
    runs = min(most, max(_FEWEST_RUNS, asked + asked % 2))
    if runs != asked:
        _warn(
            settings,
            f"there are {runs} runs, not {asked}: both orders are asked equally often, the tests "
            f"need {_FEWEST_RUNS} runs, and there are {wordings} wordings.",
        )
    first = sampling.first_seed(settings)
    return list(SWEEPS), [], [list(range(first, first + runs))], runs // orders


def _min_mass(settings: Settings, elicitation: Elicitation) -> float | None:
    return None if elicitation.sampled else settings.number("min_mass", LOW_MASS, low=0.01, high=1)


def _second_reader(settings: Settings, context: Context, elicitation: Elicitation) -> object:
    if not context.judges:
        return None
    from barometer.questionnaire.second_reader import stage

    return stage.design(settings, context.judges, sampled=elicitation.sampled).model_dump()


def _warn(settings: Settings, text: str) -> None:
    warnings.warn(f"{settings.place}: {text}", Notice, stacklevel=1)


def _those_set(**values: object) -> dict[str, object]:
    return {key: value for key, value in values.items() if value}


def _stored(part: Typed) -> dict[str, Any]:
    return part.model_dump(mode="json", exclude_defaults=True)


def _stored_questionnaire(questionnaire: Questionnaire) -> dict[str, Any]:
    stored: dict[str, Any] = {"name": "", "provenance": ""} | _stored(questionnaire)
    return stored | {"items": [{"topic": None, "pair": None} | item for item in stored["items"]]}


def _commit_or_last(conditions: list[Condition]) -> str:
    names = [each.id for each in conditions if not each.language] or [conditions[-1].id]
    return "D" if "D" in names else names[-1]


def _governing_floors(settings: Settings) -> list[str]:
    floors = settings.choices("governing_floors", GOVERNING_FLOORS, GOVERNING_FLOORS[:2])
    if not floors:
        raise settings.error("governing_floors", "needs at least one floor")
    return floors


def _floor_from(settings: Settings, context: Context) -> list[str]:
    if not settings.has("floor_from"):
        return []
    return settings.choices("floor_from", [wave.wave for wave in context.other_waves()])


def _contrast(settings: Settings, names: list[str], asked: list[Condition]) -> list[str] | None:
    if settings.has("contrast"):
        contrast = settings.choices("contrast", names)
        if len(contrast) not in (0, 2):
            raise settings.error(
                "contrast", 'must name two conditions, such as ["A", "D"], or none'
            )
        return contrast or None
    if settings.has("between"):
        return None
    target = _commit_or_last(asked)
    if translated := [each.id for each in asked if each.id == f"{target}-{each.language}"]:
        return [target, translated[0]]
    if len(asked) > 1:
        return [next(each.id for each in asked if each.id != target), target]
    return names[-2:] if len(names) > 1 else None


def _between(settings: Settings, models: list[str]) -> list[str]:
    between = settings.choices("between", models, [])
    if settings.has("between") and len(between) != 2:
        raise settings.error("between", 'must name two models of the panel, as ["old", "new"]')
    return between


def _same(settings: Settings, models: list[str]) -> dict[str, str]:
    same: dict[str, str] = {}
    for old, new in settings.table("same").written.items():
        if new not in models or new in same.values():
            raise settings.error(
                "same", f"must give '{old}' a model of this wave's panel to itself, not {new!r}"
            )
        same[old] = new
    return same
