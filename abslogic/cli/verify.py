"""`abslogic verify`."""

from __future__ import annotations

import argparse
from tempfile import TemporaryDirectory

from hypothesis.configuration import set_hypothesis_home_dir

from abslogic.cli.output import BAD_INPUT, MISSED, OK, json_line
from abslogic.errors import Error, listing, suggest
from abslogic.progress import working
from abslogic.verify import check, induction, printed, probability


def verify(options: argparse.Namespace) -> int:
    if options.as_printed and options.file:
        raise Error("--as-printed searches generated theories, and takes no file")
    claims = printed.CLAIMS if options.as_printed else [*induction.CLAIMS, *probability.CLAIMS]
    known = {claim.name: claim for claim in claims}
    names = [name for given in options.claims for name in given.split(",")]
    for name in names:
        if name not in known:
            hint = suggest(name, known, f"the claims are {listing(known, 30)}")
            raise Error(f"there is no claim called {name}", hint=hint)
    with TemporaryDirectory() as scratch, working("checking"):
        set_hypothesis_home_dir(scratch)  # or it leaves a folder where the user stands
        results = check(
            *[known[name] for name in names] or claims,
            cases=options.cases,
            size=options.size,
            seed=options.seed,
            exhaustive=options.exhaustive,
            file=options.file,
        )
    set_hypothesis_home_dir(None)
    if options.json:
        print("\n".join(json_line(result.to_dict()) for result in results))
    else:
        print(results)
    if any(result.verdict == "error" for result in results):
        return BAD_INPUT
    return OK if results.passed else MISSED
