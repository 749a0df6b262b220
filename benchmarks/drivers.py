"""`drivers`, beside pysubgroup.

pysubgroup pins old libraries. Install it in an environment of its own, and name that
environment's Python in PYSUBGROUP_PYTHON.
"""

import json
import subprocess

import abslogic
from benchmarks.harness import line, outside, peer_python, timed

# By default it has five ranges for a number and no `!=`. With "alike" it has about our literals.
PEER = """
import json, sys, time
import pandas, pysubgroup as ps

path, depth, selectors = sys.argv[1:]
frame = pandas.read_csv(path)
frame = frame.astype({name: object for name in frame if frame[name].dtype.kind not in "if"})
seconds = {}
for search in ps.BeamSearch, ps.Apriori, ps.DFS:
    start = time.perf_counter()
    if selectors == "alike":
        space = ps.create_nominal_selectors(frame, ignore=["income"])
        space += [ps.NegatedSelector(selector) for selector in space]
        space += ps.create_numeric_selectors(frame, nbins=22, intervals_only=False)
    else:
        space = ps.create_selectors(frame, ignore=["income"])
    target, quality = ps.BinaryTarget("income", ">50K"), ps.StandardQF(0.5)
    task = ps.SubgroupDiscoveryTask(frame, target, space, quality, 10, int(depth))
    assert len(search().execute(task).to_descriptions()) == 10
    seconds[search.__name__] = time.perf_counter() - start
print(json.dumps([len(space), seconds]))
"""


def adult():
    path, python = outside("data/adult.csv"), peer_python("PYSUBGROUP_PYTHON")

    def loaded():
        engine = abslogic.Engine()
        engine.load(path)
        return engine

    for depth in 2, 3:
        seconds, answer = timed(
            lambda engine, depth=depth: engine.drivers("income", limit=10, max_literals=depth),
            loaded,
            5,
        )
        assert len(answer.rules) == 10
        # With as many literals as ours, its searches of depth 3 take minutes.
        for selectors in ["alike", "default"] if depth == 2 else ["default"]:
            command = [python, "-c", PEER, path, str(depth), selectors]
            size, times = json.loads(
                subprocess.run(command, capture_output=True, check=True).stdout
            )
            work = f"ten drivers on adult at depth {depth}: {answer.literals} literals, its {size}"
            yield line(work, seconds, {f"pysubgroup's {name}": t for name, t in times.items()})


CASES = [adult]
