"""Three made-up clinics learn who is readmitted, under differential privacy."""

import argparse
from pathlib import Path

import numpy as np

import abslogic

DECLARATIONS = """\
declare age: whole from 18 to 100
declare earlier_stays: whole from 0 to 10
declare ward: {surgery, cardiology, oncology, general}
declare diabetic, lives_alone, readmitted: yes/no
"""
AGES = {"young": (18, 45), "middle": (45, 65), "old": (65, 100), "everyone": (18, 100)}


def patients(chance, ages, size=8000):
    columns = {
        "age": chance.integers(*ages, size),
        "earlier_stays": chance.poisson(1.2, size),
        "ward": chance.choice(["surgery", "cardiology", "oncology", "general"], size),
        "diabetic": chance.random(size) < 0.2,
        "lives_alone": chance.random(size) < 0.3,
    }
    risk = -3.5 + 0.06 * np.maximum(columns["age"] - 50, 0) + 0.5 * columns["earlier_stays"]
    risk += 0.9 * (columns["ward"] == "oncology") + 0.7 * columns["diabetic"]
    return columns | {"readmitted": risk + chance.logistic(size=size) > 0}


def clinics():
    """An engine with the declarations, a table for each clinic, and one to test on."""
    engine, chance = abslogic.Engine(), np.random.default_rng(0)
    engine.run(DECLARATIONS)
    for name, ages in AGES.items():
        engine.load(patients(chance, ages), name)
    return engine


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--write", type=Path, help="only write the tables into this folder")
    folder, engine = parser.parse_args().write, clinics()
    if folder:
        (folder / "clinics.abl").write_text(DECLARATIONS, "utf-8")
        for name in AGES:
            engine.export("table", name, folder / f"{name}.csv")
        return
    together = engine.dialogue("readmitted", ["young", "middle", "old"], private=True)
    print(together, f"\nAUC together: {engine.evaluate(together, on='everyone').auc:.3f}")
    for name in "young", "middle", "old":
        engine.use(name)
        alone = engine.induce("readmitted", scored=True)
        print(f"AUC of {name} alone: {engine.evaluate(alone, on='everyone').auc:.3f}")


if __name__ == "__main__":
    main()
