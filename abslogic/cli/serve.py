"""`abslogic serve`: one party of a dialogue, behind HTTP."""

from __future__ import annotations

import argparse
import asyncio
import ipaddress
import os
import secrets
import socket
import sys
from collections.abc import AsyncIterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TextIO

import uvicorn
from starlette.applications import Starlette
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response, StreamingResponse
from starlette.routing import Route

from abslogic.cli.output import OK, warn
from abslogic.dialogue import wire
from abslogic.dialogue.private.cells import misfits
from abslogic.dialogue.private.draft import draft
from abslogic.dialogue.server_policy import Policy, ServedParty
from abslogic.dialogue.service import Service
from abslogic.engine import Engine
from abslogic.errors import Error, counted, listing, printable
from abslogic.formula.declarations import Declaration, Domain
from abslogic.formula.rewrite import attributes
from abslogic.formula.values import spell_name, spell_value
from abslogic.rows.entry import File, Selection
from abslogic.rows.typos import CANNOT_BE_ASKED
from abslogic.script.inputs import as_typed, whole_number
from abslogic.script.runner import opening
from abslogic.syntax.source import Source, read_source
from abslogic.table.table import Table

SHORTEST_TOKEN = 16
_JSON = "application/json"
_CONNECTIONS = 64
_UPLOAD_SECONDS = 60


def application(party: Service, token: str, max_bytes: int) -> Starlette:
    """Make the web application: it checks a request's token and size, and streams the reply."""
    worker = ThreadPoolExecutor(1)  # calls take turns, and the loop stays free for heartbeats
    expected = f"Bearer {token}".encode()

    async def call(request: Request) -> Response:
        peer = request.client.host if request.client else ""

        def refusal(status: int, reason: str) -> Response:
            worker.submit(party.note, peer, refused=reason)
            return Response(wire.write(wire.Reply(error=reason)), status, media_type=_JSON)

        if not secrets.compare_digest(request.headers.get("Authorization", "").encode(), expected):
            return refusal(401, "the token is wrong")
        data = bytearray()
        try:
            async with asyncio.timeout(_UPLOAD_SECONDS):
                async for chunk in request.stream():
                    data += chunk
                    if len(data) > max_bytes:
                        return refusal(413, f"a message has at most {max_bytes:,} bytes")
        except TimeoutError, ClientDisconnect:
            return refusal(408, "the message did not arrive whole")
        work = asyncio.wrap_future(worker.submit(party.answer, bytes(data), peer))

        async def reply() -> AsyncIterator[bytes]:
            while not (await asyncio.wait([work], timeout=wire.HEARTBEAT_SECONDS))[0]:
                yield b" "
            unlogged = wire.write(wire.Reply(error="it cannot write its log, so it says nothing"))
            yield unlogged if work.exception() else work.result()

        return StreamingResponse(reply(), media_type=_JSON)

    return Starlette(routes=[Route("/", call, methods=["POST"])])


def serve(options: argparse.Namespace, engine: Engine) -> int:
    token, made = _token(options.token_file)
    max_bytes = whole_number("--max-message", options.max_message)
    engine.workspace.keeps_misfits = not options.partner_may_see_rows
    for file in options.files:
        for step in engine.steps(Source.of("<command line>", opening(Path(file))), Path()):
            for warning in getattr(step.result, "warnings", ()):
                # A private party can be asked all the same, and says below what it makes of such cells.
                if options.partner_may_see_rows or CANNOT_BE_ASKED not in warning:
                    warn(f"warning: {warning}")
    served, terms = (_open if options.partner_may_see_rows else _private)(options, engine)
    server = _server(application(served, token, max_bytes), options.cert, options.key)
    with _listener(options.host, options.port) as listener:
        host, port = listener.getsockname()[:2]
        if not options.cert and not ipaddress.ip_address(host).is_loopback:
            warn("warning: with no --cert, the network can read the token, and use it")
        if made:
            warn(f"its partners need ABSLOGIC_TOKEN={token}")
        shown = f"[{options.host}]" if ":" in options.host else options.host
        url = f"http{'s' * bool(options.cert)}://{shown}:{port}"
        warn(f"serving {options.target} {terms} at {url}")
        server.run([listener])
    return OK


def _open(options: argparse.Namespace, engine: Engine) -> tuple[Service, str]:
    """Make the service for a partner who may see the rows, and say on what terms."""
    if options.budget is not None or options.ledger:
        raise Error("--budget and --ledger protect nothing from a partner who may see the rows")
    support = whole_number("--support", 5 if options.support is None else options.support)
    most = whole_number("--max-rules", 20_000 if options.max_rules is None else options.max_rules)
    served = ServedParty(
        lambda name: engine.party(options.target, options.table, name=name),
        Policy(support=support, max_rules=most),
        _record(options.log),
    )
    return served, f"with support {support}"


def _private(options: argparse.Namespace, engine: Engine) -> tuple[Service, str]:
    """Make the service for private dialogues, or print the declarations that it lacks."""
    if options.support is not None or options.max_rules is not None:
        raise Error("--support and --max-rules go with --partner-may-see-rows")
    workspace = engine.workspace
    table, domains = workspace.table(options.table).table, workspace.knowledge.domains
    (target, *_) = attributes(as_typed(options.target)) or [""]
    if target not in domains:
        table.require(target)
        print(*map(printable, draft(table, domains)), sep="\n")
        raise Error(
            "serve does not start, since a private party takes names, values and ranges from "
            f"declarations alone, and {spell_name(target)} has none",
            hint="review the draft above, save it as a .abl file that all parties share, and name "
            "that before the table; or, for a partner who may see the rows, add --partner-may-see-rows",
        )
    path = options.ledger or f"{_source(engine, options.table) or options.files[-1]}.ledger"
    party = engine.private_party(options.target, options.table, ledger=path, budget=options.budget)
    used = {*party.schema.axes, target}
    if unused := [name for name in table.schema if name not in used]:
        warn(
            f"with no declared values or range, these take no part: {listing(unused, spell=spell_name)}"
        )
    if absent := [name for name in party.schema.axes if name not in table.schema]:
        warn(
            f"warning: the table lacks {listing(absent, spell=spell_name)}, which count as unknown"
        )
    _warn_of_misfits(table.whole(), {n: domains[n] for n in table.schema if n in used}, target)
    terms = f"privately, with epsilon {party.offer().left:g} left in {path},"
    return Service(party.private, workspace.deadline, _record(options.log)), terms


def _warn_of_misfits(table: Table, domains: Mapping[str, Domain], target: str) -> None:
    """Tell the owner of cells that are lost, since the party can tell no caller."""
    for name, domain in domains.items():
        if len(rows := misfits(table, name, domain)):
            (cell,) = table.column(name).cells(rows[:1])
            assert cell is not None
            effect = "such a row takes no part" if name == target else "it counts as unknown"
            warn(
                f"warning: in {counted(len(rows), 'row')} of {table.size:,}, a cell such as "
                f"{spell_value(cell)} does not fit, so {effect}: {Declaration(name, domain)}"
            )


def _source(engine: Engine, name: str | None) -> Path | None:
    """Find the file of a table, or of the one that it was picked from, whatever link leads to it."""
    tables, origin = dict(engine.workspace.tables), engine.workspace.table(name).origin
    while isinstance(origin, Selection) and origin.source in tables:
        origin = tables.pop(origin.source).origin
    if not isinstance(origin, File):
        return None
    # A pattern's ledger goes beside its folder, where the pattern cannot match it.
    return next(path for path in (origin.path, *origin.path.parents) if path.exists()).resolve()


def _token(file: str | None) -> tuple[str, bool]:
    """Return the token, and whether it was made up just now."""
    given = read_source(Path(file)).text if file else os.environ.get("ABSLOGIC_TOKEN")
    if given is None:
        return secrets.token_urlsafe(24), True
    token = given.strip()
    if len(token) < SHORTEST_TOKEN or not all("!" <= c <= "~" for c in token) or "://" in token:
        raise Error(
            f"a token is one word of {SHORTEST_TOKEN} or more ASCII characters",
            hint="with no ABSLOGIC_TOKEN or --token-file, one is made up",
        )
    return token, False


def _record(path: str | None) -> TextIO:
    if path is None:
        return sys.stdout
    try:
        return open(path, "a", encoding="utf-8", opener=lambda p, flags: os.open(p, flags, 0o600))
    except OSError as error:
        raise Error(f"cannot write {path}: {error.strerror}") from None


def _server(app: Starlette, cert: str | None, key: str | None) -> uvicorn.Server:
    if key and not cert:
        raise Error("--key goes with --cert")
    config = uvicorn.Config(
        app,
        ssl_certfile=cert,
        ssl_keyfile=key,
        log_level="error",
        lifespan="off",
        server_header=False,
        proxy_headers=False,
        limit_concurrency=_CONNECTIONS,
        timeout_keep_alive=60,
        timeout_graceful_shutdown=1,
    )
    try:
        config.load()
    except OSError as error:
        hint = "--cert and --key are PEM files, and the first may hold both"
        raise Error(f"cannot use the certificate {cert}: {error.strerror}", hint=hint) from None
    return uvicorn.Server(config)


def _listener(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except (OSError, OverflowError) as error:
        reason = getattr(error, "strerror", None) or error
        raise Error(f"cannot listen on {host}, port {port}: {reason}") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each reply waits 40 ms
    return listener
