import pytest

from envgen.progress import NullProgress
from envgen.repair import first_draft
from envgen.repair.drafting import Configured
from envgen.settings import Settings
from support import write_files


@pytest.mark.parametrize("edited_round", [1, 2])
def test_an_edit_during_a_failed_image_is_kept(tmp_path, monkeypatch, edited_round):
    files = {"setup.py": "setup(name='demo')", "requirements.txt": "numpy==1.9.0"}
    path, rounds = write_files(tmp_path, files) / "envgen.yaml", []

    def configured(path, text, *_):
        rounds.append(text)
        path.write_text("# mine\n" if len(rounds) == edited_round else text)
        return Configured(text=text, notes=(), image_error="No space left.")

    monkeypatch.setattr(first_draft, "_configured", configured)
    first_draft.write_draft(path, None, Settings.from_environment(offline=True), NullProgress())
    assert (path.read_text(), len(rounds)) == ("# mine\n", edited_round)
