"""Write packed Northwestern-UCLA skeletons in the layout of the public download.

Usage: python scripts/unpack_skeletons.py skeletons.npz OUT

The .npz file has an array (frames, 20, 3) for each sequence, under a name such as a06_s01_e00_v03.
"""

import json
from collections.abc import Mapping
from pathlib import Path
from zipfile import BadZipFile

import click
import numpy as np

from jsrda.filenames import NUMA_SKELETON


def write_sequences(sequences: Mapping[str, np.ndarray], out: Path) -> None:
    folder = out / "all_sqe"
    folder.mkdir(parents=True, exist_ok=True)
    for name, poses in sequences.items():
        if not (found := NUMA_SKELETON.fullmatch(name)):
            raise ValueError(f"'{name}' is not a name such as a06_s01_e00_v03")
        joints = np.round(poses.astype(float), 9).tolist()  # enough digits to give the same float32 above 1 cm
        document = {"file_name": name, "skeletons": joints, "label": int(found["action"])}
        (folder / f"{name}.json").write_text(json.dumps(document), encoding="utf-8")


@click.command(help=__doc__)
@click.argument("packed", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.argument("out", type=click.Path(file_okay=False, path_type=Path))
def main(packed: Path, out: Path) -> None:
    try:
        with np.load(packed) as sequences:
            write_sequences(sequences, out)
            click.echo(f"Wrote {len(sequences):,} sequences to {out / 'all_sqe'}.")
    except (OSError, ValueError, TypeError, BadZipFile) as error:
        raise click.ClickException(f"{packed}: {error}") from None


if __name__ == "__main__":
    main()
