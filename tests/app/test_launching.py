"""A double-click: one app for each user, opened without showing its secret, and quitting it."""

import os
import stat
import subprocess
import sys
from contextlib import ExitStack
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest
from outputs.classroom import pupil, table, why

from bareme.app.serving import server
from bareme.app.serving.guard import invitation_to
from bareme.app.serving.instance import AlreadyOpen, AppInstance
from tools.try_app import Visitor


@pytest.mark.skipif(sys.platform != "linux", reason="names the Documents folder as Linux does")
def test_two_starts_share_one_app_and_a_killed_one_is_replaced(tmp_path):
    (tmp_path / "user-dirs.dirs").write_text('XDG_DOCUMENTS_DIR="$HOME/Mes écrits"', "utf-8")
    folders = dict.fromkeys(("HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"), str(tmp_path))

    def launch():
        command = [sys.executable, "-m", "bareme", "launch", "--no-browser"]
        process = subprocess.Popen(command, env=os.environ | folders, stdout=subprocess.PIPE)
        stack.enter_context(process)
        stack.callback(process.kill)
        return process

    with ExitStack() as stack:
        both = launch(), launch()
        (address,) = {process.stdout.readline().decode().strip() for process in both}
        assert str(tmp_path / "Mes écrits" / "Bareme") in Visitor(address).get("exercises/")
        assert stat.S_IMODE((tmp_path / "bareme" / "running").stat().st_mode) == 0o700
        for process in both:
            process.kill()
            process.wait()

        again = launch()
        assert Visitor(again.stdout.readline().decode().strip()).post("quit") == {}
        assert again.wait(60) == 0


def test_a_start_waits_for_an_app_that_is_closing(tmp_path):
    first, second = AppInstance(tmp_path), AppInstance(tmp_path)
    with ExitStack() as closing:
        closing.enter_context(first.claimed(pytest.fail))
        with first.answering_at("http://first/"):
            with pytest.raises(AlreadyOpen) as found, second.claimed(pytest.fail):
                pass
            assert found.value.address == "http://first/"
        with second.claimed(waiting=closing.close), second.answering_at("http://second/"):
            assert (tmp_path / "address").read_text("ascii") == "http://second/"


def test_an_invitation_hides_the_secret_and_serves_once(site):
    app = site()
    address = f"{app.ORIGIN}/secret/"

    def follow(invitation):
        response = app.client.get(urlsplit(invitation).path, base_url=app.ORIGIN)
        return response.status_code, response.headers.get("Location")

    invitation = invitation_to(address)
    assert "secret" not in invitation
    assert follow(invitation) == (303, address)
    assert follow(invitation) == (403, None)
    assert follow(invitation_to(f"{app.ORIGIN}/an-earlier-one/")) == (403, None)


def test_quitting_waits_for_a_job_and_writes_the_last_mark(site, out, monkeypatch):
    interrupts = []
    monkeypatch.setattr(server, "interrupt", lambda: interrupts.append(True))
    app = site([pupil("ada", answer="So")])
    app.mark(why("ada"), score="1")
    grading = SimpleNamespace(running=True, stop=lambda: None)
    app.home.jobs.append(grading)
    with app.post("/quit") as response:
        assert response.json["job"] == "/secret/jobs/0"
    assert not interrupts

    grading.running = False
    with app.post("/quit") as response:
        assert response.json == {}
        assert table(out / "grades.csv")[0]["sums.why"] == "1"
    assert interrupts


def test_quitting_tells_of_a_file_that_cannot_be_written(site, out, monkeypatch):
    interrupts = []
    monkeypatch.setattr(server, "interrupt", lambda: interrupts.append(True))
    app = site([pupil("ada", answer="So")])
    app.mark(why("ada"), score="1")
    (out / "grades.csv").unlink()
    (out / "grades.csv").mkdir()
    with app.post("/quit") as response:
        assert "grades.csv" in response.json["error"]
    assert not interrupts
    app.post("/quit").close()  # Quit anyway
    assert interrupts
