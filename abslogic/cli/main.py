"""The `abslogic` command."""

from __future__ import annotations

import argparse
import io
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

import abslogic
from abslogic.cli.output import BAD_INPUT, OUT_OF_TIME, Printer, warn
from abslogic.engine import Engine
from abslogic.engine.scripts import Quit
from abslogic.errors import Error, OutOfTime
from abslogic.syntax.source import MAX_SOURCE_BYTES, Source, decode

_INTERRUPTED, _BROKEN_PIPE = 130, 141
_COMMANDS = ("run", "repl", "verify")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="abslogic",
        description="Ask what follows, how likely it is and which rules explain a table. "
        "With no command, or just a FILE, it opens the REPL.",
    )
    parser.add_argument("--version", action="version", version=f"abslogic {abslogic.__version__}")
    commands = parser.add_subparsers(dest="command", required=True)
    run = commands.add_parser("run", help="run files of statements")
    run.add_argument("files", nargs="*", metavar="FILE", help="an .abl file; - is standard input")
    run.add_argument(
        "-c",
        dest="texts",
        action="append",
        default=[],
        metavar="TEXT",
        help="run this text, after the files",
    )
    run.add_argument("--json", action="store_true", help="print one JSON object for each query")
    repl = commands.add_parser("repl", help="type statements (the default)")
    repl.add_argument(
        "files", nargs="*", metavar="FILE", help="a knowledge base or a table to start with"
    )
    for command in (run, repl):
        command.add_argument(
            "--time-limit", type=float, metavar="SECONDS", help="stop any statement after this long"
        )
    verify = commands.add_parser("verify", help="check the source papers' claims")
    verify.add_argument(
        "file", nargs="?", metavar="FILE", help="draw the cases from this .abl file"
    )
    verify.add_argument(
        "--claims", action="append", default=[], metavar="NAME,...", help="only these"
    )
    verify.add_argument(
        "--cases", type=int, metavar="N", help="about how many to try for each claim"
    )
    verify.add_argument(
        "--size", type=int, metavar="N", help="attributes in a case (3, or 1 if exhaustive)"
    )
    verify.add_argument("--seed", type=int, default=0, metavar="N")
    verify.add_argument("--exhaustive", action="store_true", help="try every case up to the size")
    verify.add_argument(
        "--as-printed", action="store_true", help="check the induction paper as published"
    )
    verify.add_argument("--json", action="store_true", help="print one JSON object for each claim")
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if arguments is None else arguments)
    if not words or words[0] not in (*_COMMANDS, "-h", "--help", "--version"):
        words.insert(0, "repl")
    parser = _parser()
    options, rest = parser.parse_known_args(words)
    # argparse takes the files in one stretch, and users put options between them.
    if any(word.startswith("-") and word != "-" for word in rest) or (
        rest and "files" not in options
    ):
        parser.parse_args(words)
    if rest:
        options.files += rest
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        return _dispatch(options)
    except Error as error:
        warn(str(error) if error.place else f"abslogic: {error}")
        return OUT_OF_TIME if isinstance(error, OutOfTime) else BAD_INPUT
    except MemoryError:
        warn("abslogic: out of memory")
        return BAD_INPUT
    except KeyboardInterrupt:
        warn("interrupted")
        return _INTERRUPTED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes it at exit
        return _BROKEN_PIPE


def _dispatch(options: argparse.Namespace) -> int:
    if options.command == "verify":
        from abslogic.cli.verify import verify

        return verify(options)
    fresh = partial(Engine, time_limit=options.time_limit)
    if options.command == "repl":
        from abslogic.cli.repl import Repl

        return Repl(fresh).run([Path(file) for file in options.files])
    if not options.files and not options.texts:
        raise Error(
            "there is nothing to run", hint='give a file, - for standard input, or -c "TEXT"'
        )
    engine, printer = fresh(), Printer(as_json=options.json)
    with suppress(Quit):
        for file in options.files:
            if file == "-":
                source = decode("<stdin>", sys.stdin.buffer.read(MAX_SOURCE_BYTES + 1))
                printer.steps(engine.steps(source, Path()))
            else:
                printer.steps(engine.file_steps(Path(file)))
        for text in options.texts:
            printer.steps(engine.steps(Source.of("<text>", text), Path()))
    return printer.status
