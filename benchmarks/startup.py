import subprocess
import sys
from pathlib import Path

from benchmarks.harness import ROOT, line, timed

COMMAND = Path(sys.executable).parent / "abslogic"


def process(*words, repeat=7):
    return timed(lambda _: subprocess.run(words, check=True, capture_output=True), repeat=repeat)[0]


def commands():
    sympy = process(sys.executable, "-c", "import sympy")
    ours = process(COMMAND, "run", "-c", "entails a -> a")
    yield line('`abslogic run -c "entails a -> a"`', ours, {"`import sympy`": sympy})
    penguins = process(COMMAND, "run", ROOT / "examples" / "penguins.abl")
    yield line("`abslogic run examples/penguins.abl`", penguins)


CASES = [commands]
