import argparse
import compileall
import re
from importlib import import_module
from pathlib import Path

from benchmarks import harness

TOPICS = [
    "startup",
    "entailment",
    "knowledge",
    "arithmetic",
    "models",
    "probability",
    "groups",
    "audit",
    "drivers",
    "scoring",
    "prediction",
    "mus",
    "induction",
    "accuracy",
    "learning",
    "scored",
    "scored_speed",
    "argumentation",
    "parties",
    "privacy",
    "large",
    "cluster",
    "estimate",
    "sweep",
    "grid",
    "images",
    "headline",
]
PAGES = [harness.ROOT / "README.md", *sorted((harness.ROOT / "docs").glob("*.md"))]


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks")
    parser.add_argument("topics", nargs="*", metavar="TOPIC", help=f"of {', '.join(TOPICS)}")
    parser.add_argument("--only", default="", help="run the cases whose function name has this")
    parser.add_argument("--data", type=Path, default=harness.DATA, help="the public test sets")
    parser.add_argument("--write", action="store_true", help="put the figures into the docs")
    options = parser.parse_args()
    harness.DATA, harness.WRITING = options.data, options.write and not options.only
    compileall.compile_dir(harness.ROOT / "abslogic", quiet=1)  # as an install does
    for topic in options.topics or TOPICS:
        module = import_module(f"benchmarks.{topic}")
        header = getattr(module, "HEADER", harness.HEADER)
        print(f"\n## {topic}\n", *header, sep="\n")
        lines, whole = [], True
        for case in module.CASES:
            try:
                for line in case() if options.only in case.__name__ else ():
                    print(line, flush=True)
                    lines.append(line)
            except harness.Missing as missing:
                print(f"skipped {case.__name__}: {missing}")
                whole = False
        if harness.WRITING and whole:
            write(topic, [*header, *lines])


def write(topic, lines):
    block = "\n".join([f"<!-- {topic} -->", *lines, "<!-- end -->"])
    ((page, old),) = [
        (page, old)
        for page in PAGES
        for old in re.findall(rf"(?s)<!-- {topic} -->.*?<!-- end -->", page.read_text("utf-8"))
    ]
    page.write_text(page.read_text("utf-8").replace(old, block), "utf-8")


if __name__ == "__main__":  # a cluster's workers import this file too
    main()
