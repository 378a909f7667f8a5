import pytest

from yomp._runtime import memory


@pytest.mark.parametrize(
    ("folder", "names", "prefix"),
    [("job", ("max", "current"), ""), ("memory/job", ("limit_in_bytes", "usage_in_bytes"), "total_")],
)
def test_a_containers_page_cache_counts_as_free(here, monkeypatch, folder, names, prefix):
    (here / "own").write_text("0::/job\n")
    (here / folder).mkdir(parents=True)
    statistics = f"{prefix}inactive_file 200\n{prefix}active_file 300\n{prefix}shmem 50\n"
    for name, content in zip((*names, "stat"), ("1000", "990", statistics), strict=True):
        (here / folder / f"memory.{name}").write_text(content)
    monkeypatch.setattr(memory, "_CGROUP_ROOT", here)
    monkeypatch.setattr(memory, "_OWN_CGROUPS", here / "own")
    assert memory.available_memory() == 510
