import shutil
from pathlib import Path
from typing import NamedTuple

import pytest
from courses import write
from students_site.browsing import serving
from students_site.small_course import COURSE, hand_out


class Published(NamedTuple):
    folder: Path
    address: str
    said: str


@pytest.fixture(scope="session")
def web_space(tmp_path_factory):
    """A folder and its address. It also stands for the CDN, which no test may reach."""
    folder = tmp_path_factory.mktemp("web-space")
    with serving(folder) as address, pytest.MonkeyPatch.context() as patch:
        patch.setenv("BAREME_CDN", f"{address}/cdn")
        yield folder, address


@pytest.fixture(scope="session")
def publish(web_space):
    """Makes a course's site, under a sub-path."""
    if shutil.which("npm") is None:
        pytest.skip("npm is not installed")
    root, address = web_space

    def publish(course, name, *options):
        folder = root / "première B" / name
        done = hand_out(course, folder, *options)
        return Published(folder, f"{address}/premi%C3%A8re%20B/{name}/", done.stderr)

    return publish


@pytest.fixture(scope="session")
def small_site(publish, tmp_path_factory):
    course = write(tmp_path_factory.mktemp("course"), COURSE)
    return publish(course, "small", "--lang=en", "--ci=github", "--ci=gitlab")
