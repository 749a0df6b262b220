"""JRip, from Debian's weka, with default options."""

import re
import subprocess
import tempfile
from pathlib import Path

from benchmarks.harness import Missing

JAR = Path("/usr/share/java/weka.jar")


def jrip(frame, held):
    """Accuracy on the held-out rows, conditions, and the seconds that Weka reports for learning."""
    if not JAR.exists():
        raise Missing("the package weka is not installed")
    coded, header = frame.copy(), ["@relation t"]
    for index, name in enumerate(frame):
        kind = "numeric"
        if frame[name].dtype.kind not in "if" or name == frame.columns[-1]:
            codes, values = frame[name].factorize()
            coded[name] = [f"v{code}" if code >= 0 else None for code in codes]
            kind = "{" + ",".join(f"v{code}" for code in range(len(values))) + "}"
        header.append(f"@attribute a{index} {kind}")
    with tempfile.TemporaryDirectory() as folder:
        for name, rows in ("train", ~held), ("test", held):
            cells = coded[rows].to_csv(header=False, index=False, na_rep="?")
            Path(folder, f"{name}.arff").write_text("\n".join([*header, "@data", cells]))
        command = [
            "java",
            "-cp",
            JAR,
            "weka.classifiers.rules.JRip",
            "-t",
            "train.arff",
            "-T",
            "test.arff",
        ]
        text = subprocess.run(
            command, cwd=folder, capture_output=True, text=True, check=True
        ).stdout
    accuracy = float(re.findall(r"Correctly Classified Instances\s+\d+\s+([\d.]+)", text)[-1]) / 100
    return (
        accuracy,
        len(re.findall(r"\(a\d+ ", text)),
        float(re.search(r"build model: ([\d.]+)", text)[1]),
    )
