"""A principal's bounds, as its file gives them and as a sentence meets them."""

import pytest

import eisa
from eisa.command.principals import load_principal
from tests.server.test_principals import served


@pytest.mark.parametrize("key", ["entities", "robots", "max_speed"])
def test_a_bound_with_no_value_does_not_allow_everything(key, tmp_path):
    (file := tmp_path / "principals.yaml").write_text(f"principals:\n  - name: guest\n    {key}:\n    # - cube\n")
    with pytest.raises(eisa.InputError, match=f"{key}.*no value"):
        load_principal(file, None)


def test_a_speed_is_refused_as_it_was_asked_and_gently_is_never_too_fast(tmp_path):
    with served(tmp_path, max_speed=0.1) as (_, guest):
        refused = eisa.do("pick up the cube", executor=guest, max_speed=1)
        assert refused.error.code == "INVALID.RELAXED_CONSTRAINT" and "of 1 m/s" in refused.error.message
        assert eisa.do("gently pick up the cube", executor=guest).status == "succeeded"
