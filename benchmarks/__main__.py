import argparse
import re
from importlib import import_module
from pathlib import Path

from benchmarks import harness

TOPICS = [
    "startup",
    "entailment",
    "knowledge",
    "probability",
    "prediction",
    "induction",
    "accuracy",
    "learning",
    "argumentation",
]
PAGE = Path(__file__).parent.parent / "docs" / "benchmarks.md"


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks")
    parser.add_argument("topics", nargs="*", metavar="TOPIC", help=f"of {', '.join(TOPICS)}")
    parser.add_argument("--only", default="", help="run the cases whose function name has this")
    parser.add_argument("--data", type=Path, default=harness.DATA, help="the public test sets")
    parser.add_argument("--write", action="store_true", help="put the figures into the docs")
    options = parser.parse_args()
    harness.DATA = options.data
    for topic in options.topics or TOPICS:
        module = import_module(f"benchmarks.{topic}")
        header = getattr(module, "HEADER", harness.HEADER)
        print(f"\n## {topic}\n", *header, sep="\n")
        lines = []
        for case in module.CASES:
            try:
                for line in case() if options.only in case.__name__ else ():
                    print(line, flush=True)
                    lines.append(line)
            except harness.Missing as missing:
                print(f"skipped {case.__name__}: {missing}")
        if options.write and not options.only:
            block = "\n".join([f"<!-- {topic} -->", *header, *lines, "<!-- end -->"])
            page = PAGE.read_text(encoding="utf-8")
            (old,) = re.findall(rf"(?s)<!-- {topic} -->.*?<!-- end -->", page)
            PAGE.write_text(page.replace(old, block), encoding="utf-8")


main()
