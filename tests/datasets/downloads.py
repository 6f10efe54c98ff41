"""Small likenesses of the public downloads."""

from itertools import product

import numpy as np

from scripts.unpack_skeletons import write_sequences
from tests.datasets.trees import log_text, touch, write

FIR_ACTIONS = ("walk", "walk1", "walk2", "sitdown", "sit", "standup", "stand", "falling1", "falling2", "lie")


def fir(root):
    for day, person in (("20170203", 1), ("20170206", 2), ("20170209", 3), ("20170210", 4)):
        log = write(root, f"{day}/raw/{day}_p1_dark1.csv", log_text(258))
        rows = (f"{log.name},{10 * n},{10 * n + 9},{action},human{person}\r\n" for n, action in enumerate(FIR_ACTIONS))
        write(root, f"annotation/annotation_{day}_human.csv", "".join(rows))
        write(root, f"annotation/annotation_{day}.csv", f"{log.name},0,9,walk,10,19,walk1,,,\r\n")
    return root


def numa_skeletons(root):
    random = np.random.default_rng(0)
    names = (f"a0{a}_s0{s}_e00_v0{v}" for a, s, v in product((1, 2), (1, 2, 3), (1, 2, 3)))
    write_sequences({name: random.random((3, 20, 3)) for name in names}, root)
    return root


def hmdb(root, classes=("catch", "sword"), videos="hmdb51_org", splits="testTrainMulti_7030_splits"):
    """Split n tests film n, and does not use film 0."""
    for label in classes:
        names = [f"#{film}_A&B_(film)_{label}_f_cm_np1_ri_med_0.avi" for film in range(5)]
        touch(root / videos / label, *names)
        for split in (1, 2, 3):
            lines = (f"{name} {2 if film == split else min(film, 1)} \n" for film, name in enumerate(names))
            write(root, f"{splits}/{label}_test_split{split}.txt", "".join(lines))
    return root


def ucf101(root):
    """Split n tests group n."""
    folders = {"Archery": "Archery", "HandstandPushups": "HandStandPushups"}
    names = [f"{folder}/v_{name}_g0{g}_c0{c}.avi" for folder, name in folders.items() for g in "1234" for c in "12"]
    touch(root / "UCF-101", *names)
    for n in "123":
        write(root, f"ucfTrainTestlist/trainlist0{n}.txt", "".join(f"{x} 2\r\n" for x in names if f"g0{n}" not in x))
        write(root, f"ucfTrainTestlist/testlist0{n}.txt", "".join(f"{x}\r\n" for x in names if f"g0{n}" in x))
    return root


def ntu(root):
    names = product((1, 2), (1, 2, 3), (1, 3), (1, 13))
    return touch(root, *(f"s00{s}/nturgb+d_rgb/S00{s}C00{c}P00{p}R001A{a:03}_rgb.avi" for s, c, p, a in names))


DOWNLOADS = {
    "fir": fir,
    "numa-skeletons": numa_skeletons,
    "jhmdb": lambda root: hmdb(root, ("catch", "run"), "JHMDB_video", "splits"),
    "hmdb51": hmdb,
    "ucf101": ucf101,
    "ntu": ntu,
}
