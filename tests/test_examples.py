"""The example policy, configurator and course run, and agree with plain Python."""

from itertools import product

import pytest
from conftest import ROOT

import abslogic

EXAMPLES = ROOT / "examples"


def engine_with(name):
    engine = abslogic.Engine()
    engine.include(EXAMPLES / f"{name}.abl")
    return engine


@pytest.mark.parametrize("name", ["benefits", "configurator", "course"])
def test_an_example_meets_its_expectations_with_no_warning(name, cli):
    result = cli("run", EXAMPLES / f"{name}.abl")
    assert (result.status, result.err) == (0, "")
    assert "as expected" in result.out


def van_prices():
    bodies = {"short": 0, "medium": 3000, "long": 6500}
    roofs = {"fixed": 0, "pop_up": 4200, "high": 3400}
    for body, roof, berths, *options in product(bodies, roofs, range(2, 6), *[(0, 1)] * 6):
        large, kitchen, shower, heater, solar, _ = options
        load = sum(n * kg for n, kg in zip(options, (45, 70, 120, 15, 20, 25), strict=True))
        faults = [
            berths > 2 and roof == "fixed",
            berths == 5 and body != "long",
            shower and (roof != "high" or body == "short" or not heater),
            solar and roof == "pop_up",
            kitchen + shower + heater >= 2 and not (large or solar),
            30 * berths + load > 390,
        ]
        if not any(faults):
            costs = zip(options, (900, 2800, 3600, 1200, 1100, 350), strict=True)
            yield 39000 + bodies[body] + roofs[roof] + 400 * berths + sum(n * c for n, c in costs)


def test_the_vans_are_those_that_enumeration_gives():
    vans = engine_with("configurator").models(limit=1000).models
    assert sorted(van["price"] for van in vans) == sorted(van_prices())


def test_the_puzzles_of_the_course_have_one_solution():
    assert engine_with("course").count().count == 1
