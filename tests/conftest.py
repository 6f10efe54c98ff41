import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real_data():
    folder = os.environ.get("JSRDA_TEST_DATA")
    if not folder:
        pytest.skip("needs real data: set JSRDA_TEST_DATA")
    return Path(folder).resolve()
