"""`abslogic serve`: one party of a dialogue, behind HTTP."""

from __future__ import annotations

import argparse
import asyncio
import ipaddress
import os
import secrets
import socket
import sys
from collections.abc import AsyncIterator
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
from abslogic.dialogue.server_policy import Policy, ServedParty
from abslogic.engine import Engine
from abslogic.errors import Error
from abslogic.script.inputs import whole_number
from abslogic.script.runner import opening
from abslogic.syntax.source import Source, read_source

SHORTEST_TOKEN = 16
_JSON = "application/json"
_CONNECTIONS = 64
_UPLOAD_SECONDS = 60


def application(party: ServedParty, token: str, max_bytes: int) -> Starlette:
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
        except (TimeoutError, ClientDisconnect):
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
    if not options.partner_may_see_rows:
        raise Error(
            "serve does not start, since a partner can work out every row of the table "
            "from its answers in a dialogue",
            hint="if everyone who has the token may see the rows, add --partner-may-see-rows",
        )
    token, made = _token(options.token_file)
    policy = Policy(
        support=whole_number("--support", options.support),
        max_rules=whole_number("--max-rules", options.max_rules),
    )
    max_bytes = whole_number("--max-message", options.max_message)
    for file in options.files:
        for step in engine.steps(Source.of("<command line>", opening(Path(file))), Path()):
            for warning in getattr(step.result, "warnings", ()):
                warn(f"warning: {warning}")
    served = ServedParty(
        lambda name: engine.party(options.target, options.table, name=name),
        policy,
        _record(options.log),
    )
    server = _server(application(served, token, max_bytes), options.cert, options.key)
    with _listener(options.host, options.port) as listener:
        host, port = listener.getsockname()[:2]
        if not options.cert and not ipaddress.ip_address(host).is_loopback:
            warn("warning: with no --cert, the network can read the token, and with it the rows")
        if made:
            warn(f"its partners need ABSLOGIC_TOKEN={token}")
        shown = f"[{options.host}]" if ":" in options.host else options.host
        url = f"http{'s' * bool(options.cert)}://{shown}:{port}"
        warn(f"serving {options.target} with support {policy.support} at {url}")
        server.run([listener])
    return OK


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
