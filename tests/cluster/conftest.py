import pytest
from distributed import Client, LocalCluster


@pytest.fixture(scope="module")
def client():
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(**options) as cluster, Client(cluster) as client:
        yield client


@pytest.fixture
def read_lazily(monkeypatch):
    """Treat every file as too large to read whole."""
    for module in ("_grid.grid", "_io.reading", "_terrain.alignment", "_terrain.layers"):
        monkeypatch.setattr(f"yomp.{module}.EAGER_CELLS", 0)
