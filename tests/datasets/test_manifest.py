import csv
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jsrda.datasets.spreadsheet import MAX_BYTES
from jsrda.errors import InputError
from tests.datasets.trees import columns, load, notes

CLEAN = """path,label,view,actor,take,start,end
c0/a 1.avi,walk,cam0,José,1,0,40
c1/a 1.avi,,cam1,José,1,0,40
c0/b.avi,walk,cam0,Mia,2,1200,1350
c1/b.avi,walk,cam1,Mia,2,,
"""
HEADER, BODY = CLEAN.split("\n", 1)

SAVED = {
    "clean": CLEAN,
    "byte-order mark": "\ufeff" + CLEAN,
    "windows line ends": CLEAN.replace("\n", "\r\n"),
    "old mac line ends": CLEAN.replace("\n", "\r"),
    "semicolons": CLEAN.replace(",", ";"),
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "upper-case header": f"{HEADER.upper()}\n{BODY}",
    "upper-case value": CLEAN.replace("walk,cam1", "Walk,CAM1"),
    "stray spaces": CLEAN.replace(",", " ,\xa0 "),
    "quotes after spaces": CLEAN.replace(",walk", ', "walk"'),
    "empty rows": CLEAN.replace("\n", "\n\n,,,\n"),
    "title": 'Clips, "final; May\n\n' + CLEAN,
    "comment": CLEAN + "# checked\n",
    "commented header": "# " + CLEAN,
    "repeated header": CLEAN + HEADER,
    "total": CLEAN + "Total,,,,6,1200,1430\n",
    "backslashes": CLEAN.replace("/", "\\"),
    "dot slash": CLEAN.replace("\nc", "\n./c"),
    "floats": CLEAN.replace(",1,0,40", ",1.0,0.0,40.0", 1),
    "spaced thousands": CLEAN.replace("1200", "1\xa0200"),
    "full-width digit": CLEAN.replace("Mia,2", "Mia,\uff12", 1),
    "NA": CLEAN.replace(",,cam1", ",NA,cam1"),
    "decomposed accents": unicodedata.normalize("NFD", CLEAN),
    "short row": CLEAN.replace("2,,", "2"),
    "trailing delimiters": CLEAN.replace("\n", ",,\n"),
    "index column": "".join(f"{n or ''},{line}\n" for n, line in enumerate(CLEAN.splitlines())),
    "remarks column": f"{HEADER},remark\n" + BODY.replace("1350", '1350,"dark,\nblurred"'),
    "actor left to the twin": CLEAN.replace("cam1,Mia", "cam1,"),
    "other order": "\n".join([HEADER, *sorted(BODY.splitlines(), reverse=True)]),
}

REFUSED = {
    "": "no header line",
    "file,class\na.avi,x": "no header line with the columns path and label.*file, class",
    "path,label\n": "no clips",
    "path,label,veiw\na.avi,x,1": "did you mean 'view'",
    "path,label,start,stop\na.avi,x,1,9": "range from 'stop'; use start,end",
    "path,label,Label\na.avi,x,y": "two columns",
    "path,label\na,b.avi,x": "line 2: 3 cells under 2 columns",
    'path,label\na.avi,"x\nb.avi,y\n': "line 2: a quotation mark is not closed",
    "title\npath,label\n\n,x": "line 4: the path is empty",
    "path,label\na.avi,x\n./a.avi,y": "line 3: a.avi is on line 2",
    "path,label\na\0.avi,x": "control character",
    "path,label,start\na.avi,x,1.5": "start is '1.5'",
    "path,label,start\na.avi,x,1.000": "start is '1.000'",
    "path,label,end\na.avi,x,-1": "end is '-1'",
    "path,label,start,end\na.avi,x,9,3": "end 3 is before start 9",
    "path,label,view,take\na.avi,x,c0,1\nb.avi,x,c0,1": "a.avi and b.avi are both take",
    "path,label,view,take\na.avi,x,c0,1\nb.avi,y,c1,1": "label 'x' in a.avi and 'y' in b.avi",
    "path,label,view,take,actor\na.avi,x,c0,1,p\nb.avi,x,c1,1,q": "actor 'p' in a.avi and 'q'",
    "path,label,view,take\na.avi,x,c0,1\nb.avi,y,c0,1\nc.avi,,c1,1": "could belong to take x/1 or y/1",
    "path,label\nhttp://example.invalid/a.avi,x": "network address",
    "path,label\ncache:RTSP://example.invalid/a,x": "network address",
    "path,label\n\\\\example.invalid\\share\\a.avi,x": "network address",
    "path,label,boxes\na.avi,x,ftp://example.invalid/a.bb": "network address",
}


def read(folder, text, encoding="utf-8"):
    (folder / "clips.csv").write_bytes(text.encode(encoding))
    return load(folder / "clips.csv", "manifest")


@pytest.mark.parametrize("form", SAVED)
def test_manifests_as_people_save_them(tmp_path, form):
    dataset = read(tmp_path, SAVED[form])
    assert columns(dataset, "name", "path", "label", "view", "actor", "take", "start", "end") == [
        ("c0/a 1.avi[0-40]", tmp_path / "c0/a 1.avi", "walk", "cam0", "José", "1", 0, 40),
        ("c0/b.avi[1200-1350]", tmp_path / "c0/b.avi", "walk", "cam0", "Mia", "2", 1200, 1350),
        ("c1/a 1.avi[0-40]", tmp_path / "c1/a 1.avi", None, "cam1", "José", "1", 0, 40),
        ("c1/b.avi", tmp_path / "c1/b.avi", "walk", "cam1", "Mia", "2", None, None),
    ]


@pytest.mark.parametrize("text", REFUSED)
def test_refusals_name_the_file_and_the_cause(tmp_path, text):
    with pytest.raises(InputError, match=r"clips\.csv.*" + REFUSED[text]):
        read(tmp_path, text)


def test_takes_pair_in_any_letter_case(tmp_path):
    dataset = read(tmp_path, "path,label,view,take\na.avi,x,c0,T1\nb.avi,,c1,t1")
    assert columns(dataset, "take") == [("T1",), ("T1",)]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_other_encodings_are_refused(tmp_path, encoding):
    with pytest.raises(InputError, match="UTF-8"):
        read(tmp_path, CLEAN, encoding)


def test_a_huge_manifest_is_refused_unread(tmp_path):
    with (tmp_path / "clips.csv").open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    with pytest.raises(InputError, match="limit"):
        load(tmp_path, "manifest")


def test_paths_are_absolute_and_relative_to_the_manifest(tmp_path, monkeypatch):
    read(tmp_path, f"path,label,boxes\ntcp:a.avi,0,b/a.bb\n{tmp_path}/z.avi,1,\n")
    monkeypatch.chdir(tmp_path)
    assert columns(load("clips.csv", "manifest"), "name", "path", "label", "boxes") == [
        ("tcp:a.avi", tmp_path / "tcp:a.avi", "0", tmp_path / "b/a.bb"),
        ("z.avi", tmp_path / "z.avi", "1", None),
    ]


def test_a_folder_must_hold_one_manifest(tmp_path):
    (tmp_path / "manifest.csv").write_text(CLEAN, encoding="utf-8")
    (tmp_path / "._manifest.csv").touch()
    assert len(load(tmp_path, "manifest").clips) == 4
    (tmp_path / "old.csv").touch()
    with pytest.raises(InputError, match=r"manifest\.csv, old\.csv"):
        load(tmp_path, "manifest")
    synthetic = load(tmp_path, "synthetic")
    assert (synthetic.name, synthetic.footage, len(synthetic.clips)) == ("synthetic", "synthetic", 4)


@pytest.mark.parametrize("take", ["{actor}{label}{n}", "{label}{n}", "{actor}{n}", "{n}"])
def test_take_numbers_may_restart_for_each_actor_or_label(tmp_path, take):
    rows = [
        f"{actor}{label}{n}-{view}.avi,{label},{view},{actor},{take.format(actor=actor, label=label, n=n)}"
        for actor in "pq"
        for label in "xy"
        for n in "12"
        for view in "ab"
    ]
    dataset = read(tmp_path, "\n".join(["path,label,view,actor,take", *rows]))
    assert len({clip.take for clip in dataset.clips}) == 8
    assert len({(clip.take, clip.name[:3]) for clip in dataset.clips}) == 8
    assert ("Take names repeat" in notes(dataset)) == (take != "{actor}{label}{n}")


@given(st.lists(st.text("ab<>&%=,;\"'_歩℃²", min_size=1), min_size=1, max_size=5), st.sampled_from(",;\t"))
def test_any_label_survives(tmp_path_factory, labels, delimiter):
    path = tmp_path_factory.mktemp("labels") / "m.csv"
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows([("path", "label"), *enumerate(labels)])
    assert [clip.label for clip in load(path, "manifest").clips] == labels
