"""What the `abslogic` command takes."""

from __future__ import annotations

import argparse

import abslogic

COMMANDS = ("run", "repl", "serve", "verify")


def command_line() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="abslogic",
        description="Ask what follows, how likely it is and which rules explain a table. "
        "With no command, or just a FILE, it opens the REPL.",
    )
    parser.add_argument("--version", action="version", version=f"abslogic {abslogic.__version__}")
    commands = parser.add_subparsers(dest="command", required=True)
    run = commands.add_parser("run", help="run files of statements")
    _add_running(run)
    repl = commands.add_parser("repl", help="type statements (the default)")
    start = "a knowledge base or a table to start with"
    repl.add_argument("files", nargs="*", metavar="FILE", help=start)
    serve = commands.add_parser(
        "serve",
        help="hold one party of a dialogue behind HTTP, under differential privacy",
        allow_abbrev=False,  # or --pa would give the rows away
    )
    _add_serving(serve)
    for add in (run.add_argument, repl.add_argument, serve.add_argument):
        add(
            "--time-limit", type=float, metavar="SECONDS", help="stop any statement after this long"
        )
        add("--memory", type=float, metavar="GB", help="the budget for tables in batches (1)")
        add("--scheduler", metavar="ADDRESS", help="load files onto this Dask cluster")
    _add_verifying(commands.add_parser("verify", help="check the source papers' claims"))
    return parser


def _add_running(run: argparse.ArgumentParser) -> None:
    add = run.add_argument
    add("files", nargs="*", metavar="FILE", help="an .abl file; - is standard input")
    after = "run this text, after the files"
    add("-c", dest="texts", action="append", default=[], metavar="TEXT", help=after)
    add("--json", action="store_true", help="print one JSON object for each query")
    add("--html", metavar="OUT", help="also write a page with the comments, answers and pictures")


def _add_verifying(verify: argparse.ArgumentParser) -> None:
    add = verify.add_argument
    add("file", nargs="?", metavar="FILE", help="draw the cases from this .abl file")
    add("--claims", action="append", default=[], metavar="NAME,...", help="only these")
    add("--cases", type=int, metavar="N", help="about how many to try for each claim")
    add("--size", type=int, metavar="N", help="attributes in a case (3, or 1 if exhaustive)")
    add("--seed", type=int, default=0, metavar="N")
    add("--exhaustive", action="store_true", help="try every case up to the size")
    add("--as-printed", action="store_true", help="check the induction paper as published")
    add("--json", action="store_true", help="print one JSON object for each claim")


def _add_serving(serve: argparse.ArgumentParser) -> None:
    add = serve.add_argument
    add("files", nargs="+", metavar="FILE", help="the shared knowledge, and this party's table")
    add("--target", required=True, help="what it agrees to learn rules for")
    add(
        "--partner-may-see-rows",
        action="store_true",
        help="whoever has the token may see every row of the table, so take part in any dialogue",
    )
    add(
        "--budget",
        type=float,
        metavar="EPSILON",
        help="for all dialogues together (the ledger's, or 3)",
    )
    add("--ledger", metavar="FILE", help="keep the budget here (the table's file, plus .ledger)")
    add("--table", metavar="NAME", help="which table to serve (the current one)")
    add("--host", default="127.0.0.1", help="the address to listen on (%(default)s)")
    add("--port", type=int, default=8750, help="0 takes a free one (%(default)s)")
    add("--token-file", metavar="FILE", help="else ABSLOGIC_TOKEN, else one is made up")
    add("--cert", metavar="FILE", help="a certificate, for TLS")
    add("--key", metavar="FILE", help="its private key")
    add("--log", metavar="FILE", help="add what is disclosed to this file (standard output)")
    add(
        "--max-message",
        type=int,
        default=2**23,
        metavar="N",
        help="refuse a message of more bytes (%(default)s)",
    )
    for option, meaning in [
        ("--support", "propose or attack with no rule that covers fewer of its rows (5)"),
        ("--max-rules", "judge no more different rules until it is restarted (20000)"),
    ]:
        add(option, type=int, metavar="N", help=f"with --partner-may-see-rows, {meaning}")
