"""Dialogues with a party in another process, against the same in one."""

import os
import re
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import abslogic
from abslogic.errors import counted
from benchmarks.argumentation import TARGETS
from benchmarks.cluster import size, traffic
from benchmarks.harness import duration, timed
from benchmarks.induction import table
from benchmarks.startup import COMMAND

HEADER = ["| dialogue | in one process | apart | bytes moved |", "|---|---|---|---|"]
TOKEN = "a-token-for-the-benchmark"


def served():
    for name, target in TARGETS.items():
        frame = table(name).rename(columns={"Class": "class"}).sample(frac=1, random_state=0)
        with TemporaryDirectory() as folder:
            engine = abslogic.Engine()
            for start, own in enumerate("ab"):
                frame[start::2].to_csv(file := Path(folder) / f"{own}.csv", index=False)
                engine.load(file)
            command = [COMMAND, "serve", file, "--target", target, "--port", "0"]
            command.append("--partner-may-see-rows")
            streams = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
            with subprocess.Popen(
                command, env=os.environ | {"ABSLOGIC_TOKEN": TOKEN}, **streams
            ) as server:
                try:
                    url = re.search(r"http\S+", server.stderr.readline())[0]
                    yield compare(name, target, engine, abslogic.RemoteParty(url, token=TOKEN))
                finally:
                    server.kill()


def compare(name, target, engine, party):
    alone, expected = timed(lambda _: engine.dialogue(target, ["a", "b"], support=5))
    before = traffic()
    apart, answer = timed(lambda _: engine.dialogue(target, ["a", party]))
    assert answer.to_dict() == expected.to_dict()
    work = f"{name}, `{target}`: {len(answer.rules)} rules in {counted(answer.rounds, 'round')}"
    return f"| {work} | {duration(alone)} | {duration(apart)} | {size((traffic() - before) / 3)} |"


CASES = [served]
