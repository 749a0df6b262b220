"""`save` writes a file that rebuilds the same state."""

import json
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
        table = engine.workspace.table().table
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


def reopened(path):
    engine = abslogic.Engine()
    engine.include(path)
    return engine


def test_a_save_changes_no_other_save(write):
    engine = abslogic.Engine()
    engine.load({"x": [1, 2, 3, 4]}, name="t")
    engine.save("study.abl")
    shutil.copy("study.abl", "copy.abl")
    engine = reopened("study.abl")
    engine.save("backup.abl")
    engine.table("t", where="x > 3")
    for _ in range(2):
        engine.save("study.abl")
    assert [reopened(f"{n}.abl").prob("x > 0").rows for n in ("copy", "backup", "study")] == [
        4,
        4,
        1,
    ]
    assert len(list(Path().glob("study*.parquet"))) == 2
    assert "study" not in Path("backup.abl").read_text()


def test_a_save_that_fails_halfway_leaves_the_old_one_and_no_litter(write, monkeypatch):
    engine = abslogic.Engine()
    engine.load({"x": [1, 2, 3, 4]}, name="t")
    engine.save("s.abl")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    engine.load({"x": [10, 20]}, name="t")
    Path("s.abl").chmod(0o444)
    with pytest.raises(abslogic.Error, match="read-only"):
        engine.save("s.abl")
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


@pytest.mark.parametrize("source", ["data", "data/*.parquet"])
def test_a_save_into_a_loaded_folder_adds_no_rows_to_it(source, write):
    Path("data").mkdir()
    pd.DataFrame({"x": [1, 2, 3, 4], "y": [True, False, False, False]}).to_parquet("data/a.parquet")
    engine = abslogic.Engine()
    engine.run(
        f'load "{source}" as all\ntable s from all where y\ntable s from s where x > 0\nuse all'
    )
    engine.save("data/study.abl")
    assert reopened("data/study.abl").prob("y").rows == 4


def test_a_save_behind_a_link_finds_its_files(write, tmp_path):
    write("project/d.csv", "a\n1\n0\n")
    write("disk/x", "")
    (tmp_path / "disk" / "results").mkdir()
    (tmp_path / "project" / "results").symlink_to(tmp_path / "disk" / "results")
    abslogic.Engine().run('load "project/d.csv"\nsave "project/results/s.abl"')
    for path in "project/results/s.abl", "disk/results/s.abl":
        engine = reopened(path)
        engine.save("again.abl")
        assert engine.prob("a").rows == reopened("again.abl").prob("a").rows == 2


@pytest.mark.parametrize(
    ("name", "content", "script"),
    [
        (
            "b.json",
            '[{"a":1,"y":1},{"a":0,"y":0}]',
            'load "b.json"\ninduce y as t\nexport t "b.json"',
        ),
        ("k.abl", "example a & y\n", 'include "k.abl"\ninduce y as t\nexport t "./k.abl"'),
        ("k.cnf", "p cnf 1 1\n1 0\n", 'include "k.cnf"\nundo\nexport "k.cnf"'),
        ("k.p", "fof(a, axiom, p).\n", 'include "k.p"\nexport "k.p"'),
    ],
)
def test_no_export_writes_over_a_file_that_was_read(name, content, script, write):
    path = write(name, content)
    with pytest.raises(abslogic.Error, match="would destroy"):
        abslogic.Engine().run(script)
    assert path.read_text() == content


def test_reload_after_a_save_to_the_open_file_repeats_nothing_twice(write, cli):
    write("study.abl", "example a\nexample ~a\n")
    typed = 'example a\nsave "study.abl"\nexample a\nexample a\nundo\nreload\nprob a\n'
    result = cli("study.abl", stdin=typed + "undo\nundo\nreload\n")
    assert "3/4" in result.out and "has since been undone" in result.err


@pytest.mark.parametrize("name", ["open-state", "open-theory"])
def test_what_the_first_release_stored_gives_its_answers(name, shared):
    path = shared / "released" / f"{name}.abl"
    lines = path.read_text(encoding="utf-8").splitlines()
    expected = [json.loads(line.partition("#=>")[2]) for line in lines if "#=>" in line]
    found = [answer.to_dict() for answer in abslogic.Engine().include(path)]
    assert [
        {key: got[key] for key in own} for got, own in zip(found, expected, strict=True)
    ] == expected
