"""`save` writes a file that rebuilds the same state."""

import shutil
from pathlib import Path

import pandas as pd
import pytest
from conftest import ROOT

import abslogic

STATE = """
load "penguins.csv" as birds ignore year missing "NA", "" fold sex
know `heavy is`: heavy <-> body_mass_g >= 4500
know forall x: p(x) -> q(x)
table big from birds where heavy
example extra: species = Gentoo & body_mass_g = 9000
know gone: small <-> body_mass_g < 3500
table little from birds where small
forget gone
table typed time t cyclic
example t = 2 & note = "a \\"b\\"" & day = 2024-03-31
example t = 1 & ~fine
use birds
induce species as kinds
argument usual: heavy -> species = Gentoo
use big
"""


def answers(engine):
    found = [str(engine.show()), str(engine.show("kinds")), engine.status().to_dict()]
    for name in engine.names("tables"):
        engine.use(name)
        table = engine._sheet().table
        found += [
            engine.distribution(column).to_dict() for column in table.columns if column != "piece"
        ]
        found.append(table.timeline and engine.prob("true@2").rows)
    return found


def test_the_state_comes_back_whole_even_in_another_place(write, tmp_path):
    write("work/penguins.csv", (ROOT / "examples" / "penguins.csv").read_bytes())
    engine, fresh = abslogic.Engine(), abslogic.Engine()
    engine.include(write("work/start.abl", STATE))
    frame = pd.DataFrame(
        {"code": ["1", None], "n": [1, 0], "f": [1, 0], "v": ["y", "n"], "b": [True, None]}
    )
    engine.load(frame, name="a frame", text="code", number="n")
    engine.save("work/state.abl")
    shutil.move("work", "moved")
    fresh.include("moved/state.abl")
    assert answers(fresh) == answers(engine)
    assert sorted(path.name for path in Path("moved").glob("*.parquet")) == [
        "state.3-little.parquet",
        "state.5-a_frame.parquet",
    ]


def test_a_cut_sequence_stays_cut_and_a_changed_file_is_not_trusted(write):
    engine, fresh = abslogic.Engine(), abslogic.Engine()
    engine.load(write("t.csv", "t,a\n1,y\n2,y\n3,n\n4,y\n5,y\n"), time="t")
    engine.table("t", where="a")
    engine.load("t.csv", name="whole")
    write("t.csv", "t,a\n1,n\n")
    engine.save("state.abl")
    fresh.include("state.abl")
    assert fresh.prob("a").rows == 5
    assert fresh.run("use t\nprob a@2")[0].rows == 2


def test_a_failed_save_leaves_the_old_file(write, monkeypatch):
    def disk_full(path, *_, **__):
        path.write_bytes(b"kn")
        raise OSError(28, "No space left on device")

    path, engine = write("state.abl", "know old\n"), abslogic.Engine()
    monkeypatch.setattr(Path, "write_text", disk_full)
    with pytest.raises(abslogic.Error, match="No space"):
        engine.save(path)
    assert [(file.name, file.read_text()) for file in path.parent.iterdir()] == [
        ("state.abl", "know old\n")
    ]
