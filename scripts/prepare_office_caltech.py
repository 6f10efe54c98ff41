"""Turn Office+Caltech's four SURF files into one `features` file, for the published check of `jgsa`.

Usage: python scripts/prepare_office_caltech.py SRC OUT.npz
"""

from pathlib import Path

import click
import numpy as np
from scipy.io import loadmat

DOMAINS = {
    "amazon": "amazon_SURF_L10.mat",
    "caltech": "Caltech10_SURF_L10.mat",
    "dslr": "dslr_SURF_L10.mat",
    "webcam": "webcam_SURF_L10.mat",
}


def prepare(counts: np.ndarray) -> np.ndarray:
    """One domain's (images, words) counts: rows divided by their sum, columns z-scored, rows of unit length."""
    shares = counts / counts.sum(axis=1, keepdims=True)
    spread = shares.std(axis=0, ddof=1)
    scores = (shares - shares.mean(axis=0)) / np.where(spread > 0, spread, 1)
    return scores / np.linalg.norm(scores, axis=1, keepdims=True)


@click.command(help=__doc__)
@click.argument("source", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("out", type=click.Path(dir_okay=False, path_type=Path))
def main(source: Path, out: Path) -> None:
    if missing := [name for name in DOMAINS.values() if not (source / name).is_file()]:
        raise click.ClickException(f"{source} lacks {', '.join(missing)}")
    domains = [loadmat(source / name) for name in DOMAINS.values()]
    labels = [domain["labels"].ravel().astype(int) for domain in domains]
    out.parent.mkdir(parents=True, exist_ok=True)
    np.savez(
        out,
        features=np.vstack([prepare(domain["fts"].astype(float)) for domain in domains]).astype(np.float32),
        label=np.concatenate(labels),
        view=np.repeat(list(DOMAINS), [len(part) for part in labels]),
    )


if __name__ == "__main__":
    main()
