"""Parties in other processes, against the same parties in this one."""

import io
import json
import os
import re
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import pandas as pd
import pytest
import trustme
import uvicorn
from conftest import ROOT, rounds
from test_dialogue import parties

import abslogic
from abslogic.cli.serve import application
from abslogic.dialogue import remote, wire
from abslogic.dialogue.server_policy import Policy, ServedParty

TOKEN = "a-token-for-the-tests"
CONSENT = "--partner-may-see-rows"
BIRDS = pd.read_csv(ROOT / "examples" / "penguins.csv").drop(columns="year")


@pytest.fixture(autouse=True)
def token(monkeypatch):
    monkeypatch.setenv("ABSLOGIC_TOKEN", TOKEN)


@contextmanager
def process(*arguments):
    command = [sys.executable, "-m", "abslogic", "serve", CONSENT, "--port", "0"]
    command += map(str, arguments)
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as server:
        try:
            said = ""
            while "serving" not in said:
                said += (line := server.stderr.readline().decode())
                assert line, said
            server.said, server.url = said, re.search(r"https?://\S+", said)[0]
            yield server
        finally:
            server.kill()


@contextmanager
def thread(engine, table, target, record=None, max_bytes=2**20, **policy):
    party = ServedParty(
        lambda name: engine.party(target, table, name=name),
        Policy(**{"support": 5, "max_rules": 10**4} | policy),
        io.StringIO() if record is None else record,
    )
    config = uvicorn.Config(application(party, TOKEN, max_bytes), log_level="error", lifespan="off")
    server = uvicorn.Server(config)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        threading.Thread(target=server.run, args=([listener.dup()],), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True


def halves(**options):
    engine = abslogic.Engine()
    for name, start in ("a", 0), ("b", 1):
        engine.load(
            BIRDS[start::2].reset_index(drop=True).assign(tag=range(172)), name, id="tag", **options
        )
    return engine


def said(answer):
    return answer.to_dict(), [message[1:] for message in answer.messages]


def test_real_processes_agree_on_the_embedded_theory(cli, write):
    knowledge = write("k.abl", "know heavy <-> body_mass_g >= 4500\n")
    files = [write(f"{n}.csv", BIRDS[i::3].to_csv(index=False)) for i, n in enumerate("abc")]
    loads = "".join(f'load "{file.name}"\n' for file in files)
    embedded = cli(
        "run", "--json", knowledge, "-c", f"{loads}dialogue species between a, b, c support 5"
    )
    with (
        process(knowledge, files[1], "--target", "species", "--log", "b.log") as b,
        process(knowledge, files[2], "--target", "species") as c,
    ):
        text = f'load "a.csv"\ndialogue species between a, "{b.url}", "{c.url}"'
        apart = cli("run", "--json", knowledge, "-c", text)
        (answer,) = abslogic.Engine().run(f'include "k.abl"\n{text}')
    assert b.url.startswith("http://127.0.0.1:")
    assert (apart.err, apart.out) == ("", embedded.out)
    assert json.loads(apart.out)["rules"] and json.loads(apart.out)["single_row"] == 0
    with open("b.log") as log:
        sent = [m for line in log for m in json.loads(line)["disclosed"].get("messages", [])]
    assert len(sent) == 2 * sum(message.sender == b.url for message in answer.messages) > 0
    assert all(m["kind"] == "veto" or m["rule"]["covers"] >= 5 for m in sent)
    assert os.stat("b.log").st_mode & 0o077 == 0


@pytest.mark.parametrize(
    "options", [{}, {"paper": True}, {"support": 2}, {"graded": True}], ids=str
)
@pytest.mark.parametrize("seed", [seed + 1 for seed in rounds(4)])
def test_every_message_is_the_embedded_one(seed, options):
    (engine, tables), (elsewhere, _) = parties(seed, 12), parties(seed, 12)
    with ExitStack() as servers:
        urls = [servers.enter_context(thread(elsewhere, name, "c", support=1)) for name in tables]
        outcomes = []
        for between in list(tables), urls:
            try:
                outcomes.append(said(engine.dialogue("c", between, **options)))
            except abslogic.Error as error:
                outcomes.append(error.message.split(":")[0])
    assert outcomes[0] == outcomes[1]


@pytest.mark.parametrize("target", ["day", "day > 2024-01-02", "code = 7", "`a b` = y", "w"])
def test_values_of_every_type_cross_the_wire(target):
    engine, elsewhere = abslogic.Engine(), abslogic.Engine()
    for own in engine, elsewhere:
        for shift, name in enumerate("ab"):
            days = [(n + shift) % 4 for n in range(40)]
            cells = {
                "day": [f"2024-01-0{d + 1}" for d in days],
                "code": [["7", 'x"\n', "é", "2024-01-01"][d] for d in days],
                "a b": ["ny"[d % 2] for d in days],
                "w": [d / 3 for d in days],
            }
            own.load(cells, name)
    with thread(elsewhere, "b", target) as url:
        assert said(engine.dialogue(target, ["a", url])) == said(
            engine.dialogue(target, ["a", "b"], support=5)
        )


def test_a_wrong_token_learns_nothing(monkeypatch):
    record, ask = io.StringIO(), {"version": 1, "dialogue": "d", "call": "introduce"}
    with thread(halves(), "b", "species", record) as url:
        for header in (
            None,
            "",
            "Bearer",
            f"Bearer {TOKEN}x",
            f"Bearer {TOKEN[:-1]}",
            TOKEN,
            b"\xff",
        ):
            headers = {} if header is None else {"Authorization": header}
            reply = httpx.post(url, json=ask, headers=headers, trust_env=False)
            assert (reply.status_code, reply.json()) == (
                401,
                {"version": 1, "error": "the token is wrong"},
            )
        monkeypatch.setenv("ABSLOGIC_TOKEN", f"{TOKEN} {url}=another")
        with pytest.raises(abslogic.PeerError, match="refused the token"):
            halves().dialogue("species", ["a", url])
        monkeypatch.setenv("ABSLOGIC_TOKEN", f"http://127.0.0.1:1={TOKEN}")
        with pytest.raises(abslogic.Error, match="no token"):
            halves().dialogue("species", ["a", url])
    assert "refused" in record.getvalue() and "disclosed" not in record.getvalue()


def test_tls_and_a_token_that_is_made_up(write, monkeypatch):
    monkeypatch.delenv("ABSLOGIC_TOKEN")
    authority = trustme.CA()
    pem = write("own.pem", authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.bytes())
    trusted = write("ca.pem", authority.cert_pem.bytes())
    table = write("b.csv", BIRDS[1::2].to_csv(index=False))
    with process(table, "--target", "species", "--cert", pem) as server:
        token = re.search(r"ABSLOGIC_TOKEN=(\S+)", server.said)[1]
        party = abslogic.RemoteParty(server.url, token=token, ca=trusted)
        expected = halves().dialogue("species", ["a", "b"], support=5)
        assert said(halves().dialogue("species", ["a", party])) == said(expected)
        with pytest.raises(abslogic.PeerError, match="SSL_CERT_FILE"):
            halves().dialogue("species", ["a", abslogic.RemoteParty(server.url, token=token)])

        server.send_signal(signal.SIGSTOP)
        stalled = abslogic.RemoteParty(server.url, token=token, ca=trusted, silence=0.3)
        with pytest.raises(abslogic.PeerError, match="no sign of life"):
            halves().dialogue("species", ["a", stalled])
        server.kill(), server.wait()
        with pytest.raises(abslogic.PeerError, match="cannot be reached"):
            halves().dialogue("species", ["a", party])


@pytest.mark.parametrize(
    ("policy", "options", "message"),
    [
        ({}, {"support": 4}, "only with support 5"),
        ({}, {"paper": True}, "only with support 5"),
        ({"max_rules": 2}, {}, "no more than 2 rules"),
        ({"max_bytes": 200}, {}, "at most 200 bytes"),
    ],
)
def test_the_server_keeps_its_limits(policy, options, message):
    with (
        thread(halves(), "b", "species", **policy) as url,
        pytest.raises(abslogic.Error, match=message),
    ):
        halves().dialogue("species", ["a", url], **options)


def test_the_server_refuses_what_the_protocol_does_not_ask():
    with thread(halves(), "b", "species = Gentoo") as url:

        def ask(call, **fields):
            body = {"version": 1, "dialogue": "d", "call": call} | fields
            return httpx.post(
                url, json=body, headers={"Authorization": f"Bearer {TOKEN}"}, trust_env=False
            ).json()

        def news(text, kind="proposal", against=None):
            rule = {"rule": text, "covers": 9, "wrong": 0}
            return [{"sender": "x", "kind": kind, "rule": rule, "against": against}]

        assert "does not know" in ask("holds")["error"]
        assert "version 2" in ask("introduce", version=2)["error"]
        kinds = {
            name: own[0]
            for name, own in ask("introduce", name="b")["introduction"]["readings"].items()
        }
        terms = {
            "head": "species = Gentoo",
            "kinds": kinds,
            "paper": False,
            "graded": False,
            "support": 5,
        }
        assert "no terms" in ask("speak")["error"]
        for change in (
            {"support": 1},
            {"head": "sex = male"},
            {"head": "species = Adelie"},
            {"kinds": {}},
            {"kinds": kinds | {"tag": "number"}},
        ):
            assert "error" in ask("begin", terms=terms | change)
        assert ask("begin", terms=terms) == {"version": 1}
        for body in (
            "tag = 3",
            "island > 3",
            "sex = male | island = Dream",
            "species = Adelie",
            "((",
        ):
            assert set(ask("speak", news=news(f"{body} -> species = Gentoo"))) == {
                "version",
                "error",
            }
        assert "error" in ask("speak", news=news("true -> species = Gentoo", "veto", 0))
        probe = "body_mass_g = 3800 -> species = Gentoo"
        for _ in "before", "after it was proposed":
            for call in "count", "uncovered", "needs", "propose":
                assert "only the rules that stand" in ask(call, rules=[probe])["error"]
            ask("speak", news=news(probe))


def test_nothing_is_said_that_is_not_logged():
    record = io.StringIO()
    with thread(halves(), "b", "species", record) as url:
        record.close()
        with pytest.raises(abslogic.PeerError, match="cannot write its log"):
            halves().dialogue("species", ["a", url])


def test_a_party_that_thinks_long_is_waited_for(monkeypatch):
    monkeypatch.setattr(wire, "HEARTBEAT_SECONDS", 0.05)
    answer = ServedParty.answer

    def slowly(self, data, peer):
        time.sleep(1.2 * (b"introduce" in data))
        return answer(self, data, peer)

    monkeypatch.setattr(ServedParty, "answer", slowly)
    with thread(halves(), "b", "species") as url:
        party = abslogic.RemoteParty(url, silence=0.8)
        assert halves().dialogue("species", ["a", party]).rules
        with pytest.raises(abslogic.OutOfTime):
            abslogic.Engine(time_limit=0.2).dialogue("species", [party, "http://127.0.0.1:1"])
        monkeypatch.setattr(remote, "LONGEST_TURN_SECONDS", 0.2)
        with pytest.raises(abslogic.PeerError, match="for one turn"):
            halves().dialogue("species", ["a", party])


def message(text, kind="proposal", against=None, covers=9):
    rule = {"rule": text, "covers": covers, "wrong": 0}
    return {"messages": [{"sender": "x", "kind": kind, "rule": rule, "against": against}]}


@pytest.mark.parametrize(
    ("call", "reply"),
    [
        ("introduce", b"<html>"),
        ("introduce", b"[" * 100_000),
        ("introduce", b" " * (wire.MAX_MESSAGE_BYTES + 1)),
        ("introduce", {}),
        ("introduce", {"version": 2}),
        ("begin", {"error": "\x1b[2J"}),
        ("speak", None),
        ("speak", message("a ->")),
        ("speak", message(7)),
        ("speak", message("island > 3 -> species = Adelie")),
        ("speak", message("true -> sex = male")),
        ("speak", message("true -> species = Adelie", covers=-1)),
        ("speak", message("true -> species != Adelie", "attack", 99)),
        ("speak", message("true -> species != Adelie", "attack")),
        ("speak", message("island = Mars -> species = Adelie")),
        ("holds", {"rules": [{"rule": "true -> species = Adelie", "covers": 1, "wrong": 0}]}),
        ("count", {"counts": []}),
        ("needs", {"needs": [1]}),
        ("uncovered", {}),
    ],
    ids=lambda value: str(value)[:40],
)
def test_nonsense_is_a_clear_error(call, reply):
    elsewhere = halves()
    party = ServedParty(
        lambda name: elsewhere.party("species", "b", name=name),
        Policy(support=5, max_rules=999),
        io.StringIO(),
    )

    class Mock(BaseHTTPRequestHandler):
        def do_POST(self):
            data = self.rfile.read(int(self.headers["Content-Length"]))
            sent = reply if json.loads(data)["call"] == call else party.answer(data, "")
            if sent is not None:  # else it dies in mid-turn
                self.send_response(200)
                self.send_header("Content-Type", "application/json")
                self.end_headers()
                self.wfile.write(
                    sent if isinstance(sent, bytes) else json.dumps({"version": 1} | sent).encode()
                )

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Mock) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        url, engine = f"http://127.0.0.1:{server.server_port}", halves()
        with pytest.raises(
            abslogic.PeerError, match=f"party at {url} (sent|broke|refused)"
        ) as caught:
            engine.run(f'dialogue species between a, "{url}" as joint')
        server.shutdown()
    assert "\x1b" not in str(caught.value) and caught.value.place.column == 29
    assert engine.names("theories") == []


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--target", "specie"], "did you mean species"),
        (["--support", "0"], "--support is a whole number"),
        (["--token-file", "short"], "16 or more"),
        (["--cert", "short"], "cannot use the certificate"),
        (["--log", "no/such"], "cannot write"),
        (["--port", "99999"], "cannot listen"),
        (["k.abl"], "contradict"),
    ],
)
def test_a_server_that_cannot_start_says_why(cli, write, arguments, message):
    write("short", "abc"), write("k.abl", "know island = Dream")
    table = ROOT / "examples" / "penguins.csv"
    result = cli("serve", table, CONSENT, "--target", "species", *arguments)
    assert (result.status, message in result.err) == (2, True), result.err


@pytest.mark.parametrize("more", [[], ["--support", "50"], ["--max-rules", "5"]], ids=str)
def test_without_consent_or_declarations_nothing_is_written_or_bound(cli, write, tmp_path, more):
    # Binding a port that is taken would give another message.
    with socket.create_server(("127.0.0.1", 0)) as taken:
        options = ["--target", "species", "--port", taken.getsockname()[1], "--log", "log", *more]
        result = cli("serve", ROOT / "examples" / "penguins.csv", *options)
    assert (result.status, list(tmp_path.iterdir())) == (2, [])
    assert CONSENT in result.err


@pytest.mark.parametrize("option", ["--pa", "--partner", "--allow-graded"])
def test_consent_is_spelt_out(cli, option):
    with pytest.raises(SystemExit, match="2"):
        cli("serve", "absent.csv", "--target", "y", option)


@pytest.mark.parametrize(
    "url", ["http://me:secret@127.0.0.1:1", "ftp://127.0.0.1:1", "http://", "http://127.0.0.1:x"]
)
def test_a_bad_url_is_refused(url):
    with pytest.raises(abslogic.Error, match="URL"):
        halves().dialogue("species", ["a", url])
