import pytest
from ci.git_repository import Repository, needs_git

from bareme.classwork.outputs.ci.changes import changed_folders
from bareme.support.errors import UserError

pytestmark = needs_git


@pytest.fixture
def repository(tmp_path):
    repository = Repository(tmp_path)
    files = {f"submissions/{id}/{file}": id + file for id in "abc" for file in ("x.py", "y.py")}
    repository.commit(files)
    repository.git("tag", "start")
    return repository


def changed(repository, revision="start"):
    return changed_folders(repository.path / "submissions", revision)


def test_only_changed_entries_are_named(repository):
    repository.commit({"graders/a/x.py": "", "submissions-old/b/x.py": ""})
    assert changed(repository) == set()
    names = ["a/deep/z.py", "Zoé [2] d'A/x.py", "one-file.py"]
    repository.commit({f"submissions/{name}": "new" for name in names})
    assert changed(repository) == {"a", "Zoé [2] d'A", "one-file.py"}


def test_uncommitted_work_counts(repository):
    repository.write({"submissions/a/x.py": "edited", "submissions/new/x.py": ""})
    assert changed(repository) == {"a", "new"}


def test_a_deleted_folder_is_left_out_but_a_deleted_file_counts(repository):
    repository.git("rm", "-r", "submissions/a", "submissions/b/x.py")
    repository.commit()
    assert changed(repository) == {"b"}


def test_renames(repository):
    repository.git("mv", "submissions/a", "submissions/renamed")
    repository.git("mv", "submissions/b/x.py", "submissions/c/z.py")
    repository.commit()
    assert changed(repository) == {"renamed", "b", "c"}


def test_a_force_push_regrades_what_it_took_back(repository):
    before = repository.commit({"submissions/a/x.py": "dropped"})
    repository.git("reset", "--hard", "start")
    repository.commit({"submissions/b/x.py": "instead"})
    assert changed(repository, before) == {"a", "b"}


@pytest.mark.parametrize("revision", ["", "0" * 40, "1234567" * 5 + "89abc", "--all", "HEAD~9"])
def test_an_unknown_revision_means_everything(repository, revision):
    assert changed(repository, revision) is None


def test_the_source_may_be_the_repository(repository):
    repository.commit({"submissions/a/x.py": "edited"})
    assert changed_folders(repository.path, "start") == {"submissions"}


def test_a_bare_repository_among_the_submissions_is_only_files(repository):
    bare = {"HEAD": "ref: refs/heads/main\n", "objects/x": "", "refs/x": "", "config": "[broken"}
    repository.commit({f"submissions/{name}": text for name, text in bare.items()})
    assert changed(repository) == {"HEAD", "objects", "refs", "config"}


def test_a_folder_outside_git_is_an_error(tmp_path):
    with pytest.raises(UserError, match="needs a folder in a git repository"):
        changed_folders(tmp_path, "HEAD")


def test_missing_git_is_an_error(repository, monkeypatch):
    monkeypatch.setenv("PATH", str(repository.path))
    with pytest.raises(UserError, match="needs git"):
        changed(repository)
