import runpy

import pytest

distributed = pytest.importorskip("distributed")


def test_a_cluster_equals_the_frozen_command(command, corpus, root, tmp_path):
    segment_files = runpy.run_path(root / "examples/dask/segment_on_cluster.py")["segment_files"]
    model, source, output = tmp_path / "model", tmp_path / "input.txt", tmp_path / "output"
    command("segment", lines=corpus, save=model)
    source.write_text("".join(f"{' '.join(utterance)}\r\n" for utterance in corpus), "utf-8-sig")
    with distributed.Client(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None):
        segment_files(str(model), str(source), str(output), partition_bytes=2000)
        with pytest.raises(FileExistsError, match="already"):
            segment_files(str(model), str(source), str(output))
    partitions = sorted(output.iterdir())
    assert len(partitions) > 5
    actual = "".join(path.read_text("utf-8") for path in partitions).splitlines()
    assert actual == command("segment", "--frozen", lines=corpus, load=model)
