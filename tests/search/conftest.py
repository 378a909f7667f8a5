import pytest

from yomp._search import in_memory, search


@pytest.fixture
def searches(monkeypatch):
    """Every search that is made, for its counters."""
    made = []

    class Recorded(search.Search):
        def __init__(self, *arguments, **keywords):
            super().__init__(*arguments, **keywords)
            made.append(self)

    monkeypatch.setattr(in_memory, "Search", Recorded)
    return made
