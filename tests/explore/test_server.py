"""The guards, cancelling and ending, against servers that these tests start on 127.0.0.1."""

import contextlib
import json
import re
import signal
import subprocess
import sys
import threading
import time
from urllib.parse import urlsplit

import numpy as np
import psutil
import pytest
from explorers import fetch, send, served, session_of
from samples import hills, save_tif

from yomp._explore.server import MOST_BYTES

pytestmark = pytest.mark.filterwarnings("ignore::yomp.YompWarning")

QUESTION = {"start": [40, 50], "budget": "1h"}


@pytest.fixture(scope="module")
def session(tmp_path_factory):
    return session_of(elevation=[str(save_tif(tmp_path_factory.mktemp("dem") / "dem.tif", hills()))])


@pytest.fixture(scope="module")
def address(session):
    with served(session) as address:
        yield address


def test_only_the_printed_address_is_answered(address):
    _, host, path, *_ = urlsplit(address)
    page = fetch(address)
    assert (page.status, page.headers["referrer-policy"]) == (200, "no-referrer")
    assert fetch(address, "answer", QUESTION, {"Origin": f"http://{host}"}).status == 200
    wrong = [{"Host": name} for name in ("other.invalid", "127.0.0.1", f"{host}.other.invalid", "")]
    wrong += [{"Origin": name} for name in ("http://other.invalid", "null", f"https://{host}", "http://127.0.0.1:1")]
    refused = [fetch(address, *request, headers=each) for each in wrong for request in ((), ("answer", QUESTION))]
    refused += [fetch(address, path=each) for each in ("/", "/answer", path[:-2] + "/", path[:-1] + "x/", "/%C3%A9/")]
    assert {(each.status, path[1:-1] in each.text) for each in refused} == {(403, False)}
    assert {fetch(address, name).status for name in ("dem.tif", "../dem.tif", "static/explorer.js")} == {404}


def test_large_requests_are_refused_even_in_chunks(address):
    body = json.dumps(QUESTION).encode().ljust(MOST_BYTES)
    bodies = body, iter([body[:9], body[9:]]), body + b" ", iter([body, b" "])
    assert [fetch(address, "answer", each).status for each in bodies] == [200, 200, 413, 413]


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"start": [40, float("nan")]}, "finite number"),
        ({"start": [10**400, 1]}, "finite number"),
        ({"start": [True, 1]}, "finite number"),
        ({"start": None}, "a row and a column"),
        ({"goal": [79.5, 0]}, "off the raster"),
        ({"sites": [[1, "\ud800"]]}, "finite number"),
        ({"sites": [[1, 1]] * 21}, "up to 20 sites"),
        ({"sites": "sites.csv"}, "up to 20 sites"),
        ({"budget": "soon"}, "is not a duration"),
        ({"budget": "-1"}, "0 or more"),
        ({"budget": "inf"}, "must be finite"),
        ({"budget": "1h\n"}, "must be a text"),
        ({"budget": 5}, "must be a text"),
        ({"pace": 0}, "from 0.01 to 100"),
        ({"pace": "1"}, "finite number"),
        ({"returns": 1}, "true or false"),
        ({"pointer": []}, "pinned"),
        ({"path": "dem.tif"}, "nothing unknown"),
    ],
)
def test_bad_questions_get_yomps_words(address, change, words):
    for name in ("answer", "command", "gpx"):
        assert words in json.loads(fetch(address, name, QUESTION | change).text)["error"]


def test_bad_bodies_and_views(address):
    for body in (b"", b"[" * 5000, b"\xff", b"[]", b'{"top": 0}'):
        assert "JSON object" in fetch(address, "ground", body).text
    assert "off the raster" in fetch(address, "ground", {"top": 9, "left": 0, "bottom": 2, "right": 5}).text
    assert "cannot be written in that format" in fetch(address, "gpx", QUESTION).text


def test_a_dropped_request_stops_its_work(session):
    began, stopped = threading.Event(), threading.Event()

    def endless(body, progress):
        began.set()
        try:
            while not time.sleep(0.005):
                progress("Searching", 0.5)
        finally:
            stopped.set()

    with served(session, widen=endless) as address:
        with contextlib.closing(send(address, "widen", QUESTION)):
            assert began.wait(30) and fetch(address, "answer", QUESTION).status == 200 and not stopped.is_set()
        assert stopped.wait(30)


def test_bad_ports(address, cli, dem):
    port = urlsplit(address).port
    assert f"Port {port} is in use" in cli(f"explore --elevation dem.tif --port {port}", status=2).err
    assert "from 0 to 65535" in cli("explore --elevation dem.tif --port 70000", status=2).err
    assert "Add --explore" in cli("demo --no-browser", status=2).err


@contextlib.contextmanager
def started(line):
    command = [sys.executable, "-m", "yomp", *line.split(), "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            address = process.stdout.readline().strip()
            assert re.fullmatch(r"http://127\.0\.0\.1:\d+/[\w-]{22}/", address)
            yield process, address
            process.send_signal(signal.SIGINT)
            out, err = process.communicate(timeout=30)
            assert (process.returncode, out, "Traceback" in err) == (0, "", False), err
        finally:
            process.kill()


def test_the_demo_needs_no_files_and_its_command_outlives_it(here):
    with started("demo --explore") as (process, address):
        listening = psutil.Process(process.pid).net_connections()
        assert [each.laddr.ip for each in listening] == ["127.0.0.1"]
        question = {"start": [170, 200], "budget": "2h", "returns": True}
        shown, copied = (json.loads(fetch(address, name, question).text) for name in ("answer", "command"))
    printed = subprocess.run(["sh", "-c", copied["command"]], capture_output=True, text=True).stdout
    assert shown["details"][2].startswith("In all") and shown["details"][2] in printed and not list(here.iterdir())


def test_ctrl_c_stops_a_search(here):
    save_tif(here / "wide.tif", np.tile(hills(), (15, 12)))
    sites = [[60 * at, 1100] for at in range(20)]
    with started("explore --elevation wide.tif --neighbours any") as (process, address):
        idle = sum(psutil.Process(process.pid).cpu_times()[:2])
        connection = send(address, "answer", {"start": [5, 5], "budget": "900h", "sites": sites})
        while sum(psutil.Process(process.pid).cpu_times()[:2]) < idle + 0.2:
            time.sleep(0.02)
    with contextlib.closing(connection), contextlib.suppress(ConnectionError):
        assert connection.getresponse().status == 503
