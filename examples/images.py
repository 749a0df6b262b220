"""Images as evidence: each pixel is one formula. Against k-nearest neighbours, and filling in.

FOLDER is in the format of MNIST, such as that of Debian's dataset-fashion-mnist.

    python examples/images.py FOLDER [--sizes 100 1000] [--plot images.png]
"""

import argparse
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from sklearn.neighbors import KNeighborsClassifier

import abslogic

THRESHOLD, SHOWN = 30, 8
METHODS = {
    "abstraction, mu limit": abslogic.AbstractionClassifier("limit"),
    "abstraction, mu auto": abslogic.AbstractionClassifier("auto"),
    **{f"{k}-nearest": KNeighborsClassifier(k) for k in (1, 5, 15)},
}


def compare(axes, sizes, train, labels, test, truth):
    print("| accuracy | " + " | ".join(f"{size:,} images" for size in sizes) + " |")
    print("|---" * (len(sizes) + 1) + "|")
    for name, model in METHODS.items():
        kind = bool if name.startswith("abstraction") else np.float32
        fitted = (model.fit(train[:size].astype(kind), labels[:size]) for size in sizes)
        accuracy = [own.score(test.astype(kind), truth) for own in fitted]
        print(f"| {name} | " + " | ".join(f"{value:.1%}" for value in accuracy) + " |")
        axes.semilogx(sizes, accuracy, ".-" if kind is bool else ".--", label=name)
    axes.set(xlabel="training images", ylabel="accuracy")
    axes.legend(frameon=False)


def fill_in(axes, shape, train, labels, test):
    halves = test[:SHOWN].astype(float)
    halves[:, halves.shape[1] // 2 :] = np.nan
    filled = abslogic.AbstractionClassifier(0.6).fit(train, labels).complete(halves)
    rows = [np.hstack(images.reshape(-1, *shape)) for images in (halves, filled, test[:SHOWN])]
    axes.imshow(np.nan_to_num(np.vstack(rows), nan=0.3), cmap="Greys")
    axes.set_yticks(np.arange(0.5, 3) * shape[0], ["given", "filled in", "true"])
    axes.set_xticks([])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("--sizes", type=int, nargs="+", default=[100, 1000, 10_000, 60_000])
    parser.add_argument("--plot", type=Path, default=Path(__file__).with_suffix(".png"))
    options = parser.parse_args()
    train, labels, test, truth = abslogic.read_mnist(options.folder)
    shape = train.shape[1:]
    train, test = (images.reshape(len(images), -1) > THRESHOLD for images in (train, test))
    figure = Figure(figsize=(11, 3.6), layout="constrained")
    left, right = figure.subplots(1, 2, width_ratios=[2, 3])
    compare(left, options.sizes, train, labels, test, truth)
    fill_in(right, shape, train, labels, test)
    figure.savefig(options.plot, dpi=110)


main()
