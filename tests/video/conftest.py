import pytest


@pytest.fixture(autouse=True)
def decoders_stay_silent(capfd):
    yield
    assert capfd.readouterr().err == ""
