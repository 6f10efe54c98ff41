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


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    """With real data at hand, a test of it that skips would hide that nothing was checked."""
    report = yield
    skipped = report.skipped and not hasattr(report, "wasxfail")
    if skipped and "real_data" in item.fixturenames and os.environ.get("JSRDA_TEST_DATA"):
        report.outcome, report.longrepr = "failed", f"JSRDA_TEST_DATA is set, but this test skipped: {report.longrepr}"
    return report
