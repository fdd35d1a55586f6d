"""Segments a large corpus with a frozen model on a Dask cluster. It needs `pip install "dask[distributed]"`.

usage: python segment_on_cluster.py MODEL INPUT OUTPUT_DIRECTORY [SCHEDULER_ADDRESS]

MODEL is a snapshot from `segue segment --save`. INPUT is a path or a glob that the workers can read: one utterance a
line, with white space between its symbols. The output files, in name order, have one line for each input line.
Without SCHEDULER_ADDRESS it starts a local cluster.
"""

import sys
from collections.abc import Iterable
from pathlib import Path

import dask.bag
from dask.delayed import delayed
from distributed import Client

import segue

PARTITION_BYTES = 16 << 20


def segment_partition(lines: Iterable[str], snapshot: bytes) -> list[str]:
    # Unseen symbols extend a segmenter's inventory. A copy for each partition makes results independent of scheduling.
    segmenter = segue.Segmenter.from_bytes(snapshot)
    return [str(answer) for answer in segmenter.segment_all(line.split() for line in lines)]


def segment_files(model: str, pattern: str, output_directory: str, partition_bytes: int = PARTITION_BYTES) -> None:
    """Runs on the current `Client`."""
    if any(Path(output_directory).glob("*.txt")):
        raise FileExistsError(f"{output_directory} already has .txt files")
    # As a task of its own, the snapshot is sent to each worker once.
    snapshot = delayed(segue.Segmenter.load(model).to_bytes())
    lines = dask.bag.read_text(pattern, blocksize=partition_bytes, encoding="utf-8-sig")
    lines.map_partitions(segment_partition, snapshot).to_textfiles(f"{output_directory}/*.txt", last_endline=True)


if __name__ == "__main__":
    if len(sys.argv) not in (4, 5):
        sys.exit(__doc__)
    with Client(sys.argv[4]) if len(sys.argv) == 5 else Client(dashboard_address=None):
        segment_files(sys.argv[1], sys.argv[2], sys.argv[3])
