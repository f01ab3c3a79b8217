"""Reduces a case that shows a difference to the least that still shows one."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from devtools.difftest.case import Case
from devtools.difftest.layout import Layout
from devtools.difftest.search import Option

# Only a difference that needs many reads at once comes near this.
_MAX_TRIALS = 120


def _fewer_records(case: Case) -> Iterator[Case]:
    records = case.records
    if len(records) > 1:
        middle = len(records) // 2
        yield replace(case, records=records[:middle])
        yield replace(case, records=records[middle:])
    if len(records) > 2:
        step = max(1, len(records) // 4)
        for start in range(0, len(records), step):
            yield replace(case, records=records[:start] + records[start + step :])


def _plainer_input(case: Case) -> Iterator[Case]:
    if case.layout != Layout() and len({len(record) for record in case.records}) == 1:
        yield replace(case, layout=Layout())
    whole = tuple(option for option in case.options if option[0] not in ("-s", "-u"))
    if whole != case.options:
        yield replace(case, options=whole)


def _without_one(options: tuple[Option, ...]) -> Iterator[tuple[Option, ...]]:
    """--no-index stays, as gpualign refuses some adapters without it."""
    places = (i for i, option in enumerate(options) if option != ("--no-index",))
    return (options[:i] + options[i + 1 :] for i in places)


def _fewer_options(case: Case) -> Iterator[Case]:
    if case.to_file:
        yield replace(case, to_file=False)
    if case.tuning:
        yield replace(case, tuning=())
    for rest in _without_one(case.options):
        yield replace(case, options=rest)


def _fewer_stages(case: Case) -> Iterator[Case]:
    stages = case.stages
    simpler = [
        replace(stages, reports=False),
        replace(stages, counts=False, features=()),
        replace(stages, trim=()),
        replace(stages, filter=()),
        replace(stages, order="--sort" if stages.order else ""),
    ]
    simpler += (replace(stages, trim=rest) for rest in _without_one(stages.trim))
    simpler += (replace(stages, features=rest) for rest in _without_one(stages.features))
    return (replace(case, stages=each) for each in simpler if each != stages)


def shrink(case: Case, differs: Callable[[Case], bool]) -> Case:
    trials = 0
    rounds = (_plainer_input, _fewer_records, _plainer_input, _fewer_stages, _fewer_options)
    for simplifications in rounds:
        candidates = simplifications(case)
        while trials < _MAX_TRIALS and (candidate := next(candidates, None)):
            trials += 1
            if differs(candidate):
                case = candidate
                candidates = simplifications(case)
    return case
