"""The `abslogic` command."""

from __future__ import annotations

import argparse
import gc
import io
import os
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
lazy import logging

from abslogic.cli.options import COMMANDS, command_line
from abslogic.cli.output import BAD_INPUT, OUT_OF_TIME, Printer, warn
from abslogic.engine import Engine
from abslogic.errors import Error, OutOfTime, needing
from abslogic.script.runner import Quit, run_file
from abslogic.syntax.source import MAX_SOURCE_BYTES, Source, decode
lazy from abslogic.cli.repl import Repl
lazy from abslogic.cli.report import Recorder
lazy from abslogic.cli.verify import verify

_INTERRUPTED, _BROKEN_PIPE, _TERMINATED = 130, 141, 143


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command with these arguments, by default the process's. Return the exit status."""
    words = list(sys.argv[1:] if arguments is None else arguments)
    if not words or words[0] not in (*COMMANDS, "-h", "--help", "--version"):
        words.insert(0, "repl")
    parser = command_line()
    options, rest = parser.parse_known_args(words)
    # argparse takes the files in one stretch, and users put options between them.
    is_option = any(word.startswith("-") and word != "-" for word in rest)
    if is_option or (rest and "files" not in options):
        parser.parse_args(words)  # which reports the stray words, and exits
    if rest:
        options.files += rest
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    # Turn SIGTERM into an exit, so that temporary files are removed.
    usual = signal.signal(signal.SIGTERM, lambda *_: sys.exit(_TERMINATED))
    # A large file makes millions of lasting objects, which the collector would keep revisiting.
    thresholds = gc.get_threshold()
    gc.set_threshold(50_000, 1000)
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
    finally:
        signal.signal(signal.SIGTERM, usual)
        gc.set_threshold(*thresholds)


def _dispatch(options: argparse.Namespace) -> int:
    if options.command == "verify":
        return verify(options)
    if options.scheduler:
        logging.disable()  # Dask logs tracebacks of what is told here as one error
    new_engine = partial(
        Engine, time_limit=options.time_limit, memory=options.memory, client=options.scheduler
    )
    if options.command == "serve":
        with needing("serve"):
            from abslogic.cli.serve import serve

        return serve(options, new_engine())
    if options.command == "repl":
        return Repl(new_engine).run([Path(file) for file in options.files])
    if not options.files and not options.texts:
        hint = 'give a file, - for standard input, or -c "TEXT"'
        raise Error("there is nothing to run", hint=hint)
    engine, printer = new_engine(), Printer(as_json=options.json)
    if options.html is None:
        _run(options, engine, printer)
        return printer.status

    recorder = Recorder(engine.workspace, options.html, options.files)
    printer.listener = recorder.note
    try:
        _run(options, engine, printer, recorder)
    except Error as error:
        try:
            recorder.write(error)
        except Error as unwritten:
            warn(f"abslogic: {unwritten}")
        raise
    recorder.write()
    return printer.status


def _run(
    options: argparse.Namespace, engine: Engine, printer: Printer, recorder: Recorder | None = None
) -> None:
    """Run the files, and then the texts."""

    def run(source: Source) -> None:
        if recorder:
            recorder.begin(source, Path())
        printer.steps(engine.steps(source, Path()))

    with suppress(Quit):
        for file in options.files:
            if recorder:
                recorder.begin_file(Path(file))
            if file == "-":
                run(decode("<stdin>", sys.stdin.buffer.read(MAX_SOURCE_BYTES + 1)))
            else:
                printer.steps(run_file(engine.workspace, Path(file)))
        for text in options.texts:
            run(Source.of("<text>", text))
