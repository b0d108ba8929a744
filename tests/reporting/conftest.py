import pytest


@pytest.fixture(scope="session")
def north_report(trained, tmp_path_factory):
    return trained.report(output=tmp_path_factory.mktemp("report") / "north.html")


@pytest.fixture(scope="session")
def every_site(all_sites, tmp_path_factory):
    return all_sites.report(output=tmp_path_factory.mktemp("report") / "all.html")
