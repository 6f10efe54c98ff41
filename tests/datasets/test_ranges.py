import pytest
from pydantic import ValidationError

from jsrda.datasets import DatasetSettings
from jsrda.errors import InputError
from tests.datasets.trees import columns, load, notes

RANGE = ("name", "start", "end", "start_seconds", "end_seconds")
FRAMES = [("a.mp4[10-40]", 10, 40, None, None)]
WHOLE = [("a.mp4", None, None, None, None)]


def read(folder, header, *rows, delimiter=","):
    lines = [f"path,label,{header}", *(f"a.mp4,kick,{row}" for row in rows)]
    text = "\n".join(lines).replace(",", delimiter).replace("<comma>", ",")
    (folder / "clips.csv").write_text(text, encoding="utf-8")
    return load(folder / "clips.csv", "manifest")


@pytest.mark.parametrize(
    "header",
    [
        "start,end",
        "start_frame,end_frame",
        "StartFrame,StopFrame",
        "frame_start,frame_end",
        "First frame,Last frame",
        "Image index start,Image index stop",
        "from_frame,to_frame",
        "Start (frames),End (frames)",
    ],
)
def test_spellings_of_frames(tmp_path, header):
    dataset = read(tmp_path, header, "10,40")
    assert (columns(dataset, *RANGE), notes(dataset)) == (FRAMES, "")


@pytest.mark.parametrize(
    "header",
    [
        "start_seconds,end_seconds",
        "time_start,time_end",
        "start_time,end_time",
        "startTime,stopTime",
        "start_sec,end_sec",
        "start_s,end_s",
        "Start (s),End (s)",
        "Begin Time (s),End Time (s)",
        "Start [sec],Stop [sec]",
        "t_start,t_end",
        "segment_start_time,segment_end_time",
        "Begin Time - ss.msec,start_seconds,end_seconds",
    ],
)
def test_spellings_of_seconds(tmp_path, header):
    dataset = read(tmp_path, header, "1," * header.count(",") + "2.5")
    assert columns(dataset, *RANGE) == [("a.mp4[1s-2.5s]", None, None, 1, 2.5)]


@pytest.mark.parametrize(
    ("cell", "seconds"),
    [
        ("62.500", 62.5),
        ("62.5 s", 62.5),
        ('"62<comma>5"', 62.5),
        ('"0<comma>500"', 0.5),
        (".5", 0.5),
        ("6.25E+01", 62.5),
        ("\uff11\uff0e\uff15", 1.5),
        ('"1<comma>200.75"', 1200.75),
        ('"1.200<comma>75"', 1200.75),
        ("1:02.5", 62.5),
        ("00:01:02.5", 62.5),
        ('"00:01:02<comma>500"', 62.5),
        ("1:01:02", 3662),
        ("75:00", 4500),
    ],
)
def test_spellings_of_a_time(tmp_path, cell, seconds):
    assert columns(read(tmp_path, "end_time", cell), "start_seconds", "end_seconds") == [(None, seconds)]


def test_frames_as_numpy_writes_them(tmp_path):
    assert columns(read(tmp_path, "start,end", f"{10:.18e},{40:.18e}"), *RANGE) == FRAMES


def test_a_comma_is_decimal_between_semicolons(tmp_path):
    assert columns(read(tmp_path, "end_time", "1<comma>500", delimiter=";"), "end_seconds") == [(1.5,)]


def test_clock_times_are_seconds_under_start_and_end(tmp_path):
    assert columns(read(tmp_path, "start,end", "0:01,0:02.5"), *RANGE) == [("a.mp4[1s-2.5s]", None, None, 1, 2.5)]


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("score,start,end,start_seconds,end_seconds", "0.9,10,40,0.40,1.64"),  # as `predict --window` prints it
        ("start_timestamp,stop_timestamp,start_frame,stop_frame", "00:00:00.40,00:00:01.64,10,40"),
        ("start,end,duration,start_time", "10,40,31,2024-05-01 10:00"),
    ],
)
def test_frames_win(tmp_path, header, row):
    assert columns(read(tmp_path, header, row), *RANGE) == FRAMES


def test_each_range_has_its_own_name(tmp_path):
    rows = [",,,", "1,2,,", ",,1,2", ",,1,", ",,,2", ",,1000.0001,", ",,1000.0002,"]
    names = {clip.name for clip in read(tmp_path, "start,end,start_seconds,end_seconds", *rows).clips}
    ranges = ["", "[1-2]", "[1s-2s]", "[1s-]", "[0s-2s]", "[1000.0001s-]", "[1000.0002s-]"]
    assert names == {f"a.mp4{each}" for each in ranges}


@pytest.mark.parametrize(
    "header",
    [
        "from,to",
        "onset,offset",
        "in,out",
        "in point,out point",
        "begin,stop",
        "starts,ends",
        "first,last",
        "start_ms,end_ms",
        "start (min),end (min)",
        "starttimems,endtimems",
        "start_timestamp,end_timestamp",
        "start_idx,end_idx",
        "temporal_segment_start,temporal_segment_end",
        "t0,t1",
        "tmin,tmax",
        "frame1,frame2",
        "strat,endd",
        "anfang,ende",
        "sframe,eframe",
        "stime,etime",
        "minframe,maxframe",
    ],
)
def test_ranges_of_unknown_unit_are_refused_by_name(tmp_path, header):
    first, second = header.split(",")
    with pytest.raises(InputError) as refusal:
        read(tmp_path, header, "10,40")
    assert f"clips.csv, line 2: cannot read a range from '{first}' and '{second}'" in str(refusal.value)
    assert "start,end for frames or start_seconds,end_seconds for seconds" in str(refusal.value)


@pytest.mark.parametrize(
    ("header", "row", "cause"),
    [
        ("start,length", "10,30", "range from 'length'"),
        ("start_time,duration", "1,2.5", "range from 'duration'"),
        ("start_frame,n_frames", "10,30", "range from 'n_frames'"),
        ("timestamp", "00:01:02", "range from 'timestamp'"),
        ("from,to", "1.5e+00,2.5e+00", "range from 'from' and 'to'"),
        ("alku,loppu", "0:01,0:05", "range from 'alku' and 'loppu'"),
        ("start", "1.2E+03", "in plain digits"),
        ("ss,dur", "1,2", "range from 'ss'"),
        ("start,frame_count", "1,20", "range from 'frame_count'"),
        ("temporal_coordinates", '"[0.2<comma> 1.0]"', "range from 'temporal_coordinates'"),
        ("segments", '"[[1<comma>2]<comma>[3<comma>4]]"', "range from 'segments'"),
        ("frames", "10-40", "range from 'frames'"),
        ("segment", '"[1.5<comma> 2.5]"', "range from 'segment'"),
        ("time", "0:01 - 0:05", "range from 'time'"),
        ("start,end_seconds", "10,2", "'end_seconds' is a time"),
        ("start,start_frame", "1,25", "'start' and 'start_frame' differ"),
        ("start,Start", "1,25", "two columns are called 'start'"),
        ("start,end", "1.5,2.5", "seconds go in start_seconds,end_seconds"),
        ("start_time,end_time", "2,2", "the end, 2 s, is not after the start, 2 s"),
        ("end_time", '"1<comma>500"', "write 1.500 or 1500"),
        *(
            ("start_time", cell, f"start_time is '{cell}'")
            for cell in ("-1", "inf", "0:00:01:12", "1:75", "2024-05-01")
        ),
    ],
)
def test_what_is_ambiguous_or_impossible_is_refused(tmp_path, header, row, cause):
    with pytest.raises(InputError, match=rf"clips\.csv.*{cause}"):
        read(tmp_path, header, row)


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("duration,frames,fps,width,height", "3.1,78,25,48,64"),
        ("first name,last name,gender,weekend", "Ana,Lee,1,0"),
        ("timestamp,start date,last_modified", "1714557600,2024-05-01,01/05/2024"),
        ("frame_count,frame_rate,frame_width,frame_height,time_of_day,xmin,xmax", "78,25,48,64,14,3,40"),
        ("age range,segment", "young,3"),
    ],
)
def test_columns_that_describe_the_file_are_no_range(tmp_path, header, row):
    dataset = read(tmp_path, header, row)
    assert columns(dataset, *RANGE) == WHOLE
    assert f"Columns ignored: {header.count(',') + 1} " in notes(dataset)


@pytest.mark.parametrize("fps", [0, -25, float("inf")])
def test_a_frame_rate_is_positive(fps):
    with pytest.raises(ValidationError, match="fps"):
        DatasetSettings(fps=fps)
