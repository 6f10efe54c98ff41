import tracemalloc
from datetime import datetime, timedelta
from functools import partial

import numpy as np
import pytest

from jsrda.errors import InputError
from jsrda.video import Damaged, frame_times, log_rows, log_text, open_video

COUNT = 60
RANDOM = np.random.default_rng(0)
TIMES = np.append(0, RANDOM.integers(80, 130, COUNT - 1).cumsum()) / 1000
PIXELS = RANDOM.normal(24, 1, (COUNT, 64)).round(2).astype(np.float32)
AMBIENT = RANDOM.normal(25, 0.1, COUNT).round(1)
NAMES = [f"P{number}" for number in range(64)]


@pytest.fixture(autouse=True, params=[700, 1 << 20], ids=["small blocks", "one block"])
def block_size(request, monkeypatch):
    monkeypatch.setattr(log_rows, "text_blocks", partial(log_text.text_blocks, size=request.param))


def log(before=None, after=None, pixels=PIXELS, names=NAMES, header=True):
    """The lines of a log, with columns by name on either side of the pixels."""
    before, after = {"time_s": TIMES + 0.25} if before is None else before, after or {}
    columns = [*before.values(), *pixels.T, *after.values()]
    rows = [",".join(map(str, row)) for row in zip(*columns, strict=True)]
    return [",".join([*before, *names, *after])] * header + rows


def save(tmp_path, lines, encoding="utf-8"):
    text = lines if isinstance(lines, str) else "\n".join(lines) + "\n"
    (tmp_path / "log.csv").write_bytes(text.encode(encoding))
    return tmp_path / "log.csv"


def read(path, *arguments, damage=None, **options):
    video, blocks = open_video(path, *arguments, **options), []
    if damage:
        with pytest.raises(Damaged, match=damage):
            blocks.extend(video.picture_blocks())
    else:
        blocks.extend(video.picture_blocks())
    return [np.concatenate(each) for each in zip(*blocks, strict=True)]


def assert_reads(path, times=TIMES, pixels=PIXELS, tolerance=2e-6, **options):
    found, found_times, _ = read(path, **options)
    np.testing.assert_array_equal(found, pixels.reshape(-1, 8, 8), strict=True)
    np.testing.assert_allclose(found_times, times, rtol=0, atol=tolerance)


def written(form, start="2024-02-29 23:59:57.500", times=TIMES):
    return [(datetime.fromisoformat(start) + timedelta(seconds=time)).strftime(form) for time in times]


def test_every_way_of_reading_agrees(tmp_path):
    path = save(tmp_path, ["2017/02/03 19:20:50", *log({"Time (sec)": TIMES + 0.141, "PTAT": AMBIENT})])
    assert_reads(path)
    pixels, times, durations = read(path)
    video = open_video(path, fps=50)
    assert video.states_rate and video.fps == pytest.approx(59 / TIMES[-1], rel=0.01)
    assert frame_times(path) == pytest.approx([*TIMES, TIMES[-1] + 1 / video.fps], abs=2e-6)
    assert durations == pytest.approx(np.diff(frame_times(path)))
    assert [frame[1:] for frame in video.timed_frames()] == list(zip(times, durations, strict=True))
    assert np.array_equal([frame.pixels for frame in video.pictures()], pixels)
    for start, end in np.sort(np.random.default_rng(1).integers(0, COUNT, (8, 2))).tolist():
        for part, whole in zip(read(path, start, end), (pixels, times, durations), strict=True):
            assert np.array_equal(part, whole[start : end + 1])
    assert np.array_equal(read(path, 10, 29, share=0.5)[0], pixels[10:20])
    with pytest.raises(InputError, match="frame 60 is past the end"):
        read(path, 5, 60)


@pytest.mark.parametrize("header", [False, True])
@pytest.mark.parametrize("shape", [(8, 8), (12, 16), (16, 16), (24, 32), (32, 32)])
def test_sensors_without_a_clock(tmp_path, shape, header):
    frames = np.random.default_rng(2).integers(200, 300, (12, *shape))
    names = [f"T{number}" for number in range(frames[0].size)]
    path = save(tmp_path, log({"": range(12)}, pixels=frames.reshape(12, -1), names=names, header=header))
    pixels, times, _ = read(path, fps=4)
    assert np.array_equal(pixels, frames) and np.array_equal(times, np.arange(12) / 4)
    assert not open_video(path).states_rate


CLOCKS = {
    "time_ms": (TIMES * 1000 + 5000).round().astype(int),
    "millis": (TIMES * 1000).round().astype(int),
    "Zeit [µs]": (TIMES * 1e6 + 2e9).round().astype(int),
    "elapsedMs": TIMES * 1000,
}
PLAIN_CLOCKS = {
    "t": TIMES + 7,
    "timestamp": TIMES + 1.7e9,
    "stamp": (TIMES * 1000 + 1.7e12).round().astype(int),
    "when": written("%Y-%m-%dT%H:%M:%S.%f+09:00"),
    "date": written("%Y/%m/%d %H:%M:%S.%f"),
    "Time": written("%H:%M:%S.%f"),
    "US": written("%m/%d/%Y %I:%M:%S.%f %p"),
    "Excel": written("%M:%S.%f"),
}


@pytest.mark.parametrize("name", CLOCKS | PLAIN_CLOCKS)
def test_clocks_on_either_side_among_other_columns(tmp_path, name):
    clock, others = {name: (CLOCKS | PLAIN_CLOCKS)[name]}, {"frame": range(COUNT), "T": AMBIENT, "dt_ms": [99] * COUNT}
    assert_reads(save(tmp_path, log(others | clock, {"Ta": AMBIENT})))
    assert_reads(save(tmp_path, log({"label": ["walk"] * COUNT}, clock | others)))


@pytest.mark.parametrize("name", PLAIN_CLOCKS)
def test_plain_clocks_need_no_header(tmp_path, name):
    lines = log({"index": range(COUNT), name: PLAIN_CLOCKS[name]}, header=False)
    assert_reads(save(tmp_path, [lines[0][30:], *lines]))


@pytest.mark.parametrize(
    "names",
    [
        [str(n) for n in range(64)],
        [f"r{n // 8}c{n % 8}" for n in range(64)],
        [a + b for a in "ABCDEFGH" for b in "12345678"],
    ],
)
def test_names_of_pixels(tmp_path, names):
    lines = log(names=names)
    assert_reads(save(tmp_path, [*lines[:9], lines[0], *lines[9:]]))
    assert_reads(save(tmp_path, log({}, names=names)), np.arange(COUNT) / 25)


def test_names_give_the_order_and_the_shape(tmp_path):
    order = np.argsort(NAMES)
    assert_reads(save(tmp_path, log(pixels=PIXELS[:, order], names=sorted(NAMES))))
    upright = [f"x{x}_y{y}" for y in range(16) for x in range(12)]
    assert read(save(tmp_path, log(pixels=np.tile(PIXELS, 3), names=upright)))[0].shape == (COUNT, 16, 12)


HABITS = {
    "title": lambda lines: ["AMG8833 in room 2", "rate,10", "", *lines],
    "restart": lambda lines: [
        "2024/01/01 10:00",
        *lines[:20],
        "2024/01/02 9:30",
        lines[0],
        "sensor ready",
        *lines[20:],
    ],
    "blank": lambda lines: [each for line in lines for each in (line, "")],
    "comment": lambda lines: [*lines[:5], "# door opens at 10", *lines[5:]],
    "trailing": lambda lines: [line + "," for line in lines],
    "padded": lambda lines: [line + "," * (66 - line.count(",")) for line in [*lines, ""]],
}


@pytest.mark.parametrize("seed", range(20))
def test_any_mix_of_habits_reads_as_the_clean_file(tmp_path, seed):
    random = np.random.default_rng(seed)
    dropped = random.random(PIXELS.shape) < random.choice([0, 0.02])
    lines = log(pixels=np.where(dropped, random.choice(["", "NaN", "NA"]), PIXELS.astype(str)))
    for name in ("restart", "comment", "blank", "title", "trailing", "padded"):
        lines = HABITS[name](lines) if random.random() < 0.4 else lines
    delimiter, quote = random.choice([",", ", ", ";", "\t"]), random.choice(["", '"'])
    mark = random.choice([".", ","]) if quote or delimiter in ";\t" else "."
    lines = [delimiter.join(quote + cell.replace(".", mark) + quote for cell in line.split(",")) for line in lines]
    ending = str(random.choice(["\n", "\r\n", "\r"]))
    text = ending.join(lines) + ending * random.integers(3)
    path = save(tmp_path, text, random.choice(["utf-8", "utf-8-sig", "utf-16"]))
    assert_reads(path, pixels=np.where(dropped, np.nan, PIXELS))


def test_a_row_of_units(tmp_path):
    header, *rows = log({"time": CLOCKS["millis"]})
    top = [header, "ms" + ",°C" * 64]
    assert_reads(save(tmp_path, [*top, *rows[:30], *top, *rows[30:]], "cp1252"))


def test_spoilt_logs_give_rising_times_or_one_line(tmp_path):
    random = np.random.default_rng(4)
    for trial in range(80):
        clock = list(PLAIN_CLOCKS.values())[trial % len(PLAIN_CLOCKS)]
        text = "\n".join(log({"time": clock}, header=trial % 3 > 0)[: random.choice([1, 2, 3, 14])])
        for _ in range(random.integers(4)):
            place = random.choice([random.integers(len(text) + 1), text.rfind("\n") + 1])
            junk = random.choice(["", ",", "\n", '"', "\t", " ", ";", "#", "-", "9", "e99", "é"])
            text = text[:place] + junk + text[place + random.choice([0, 1, 400]) :]
        try:
            _, times, durations = read(save(tmp_path, text))
        except InputError as error:
            assert "log.csv" in str(error) and "\n" not in str(error)
        else:
            assert times[0] == 0 and (durations > 0).all() and np.allclose(np.diff(times), durations[:-1])


def test_numpys_own_form(tmp_path):
    np.savetxt(tmp_path / "log.csv", np.column_stack([TIMES, PIXELS]))
    assert_reads(tmp_path / "log.csv")


@pytest.mark.parametrize("form", ["%H:%M:%S", "%Y-%m-%d %H:%M:%S"])
def test_whole_seconds_are_shared_among_their_frames(tmp_path, form):
    times = np.arange(COUNT) / 8 + 60 * (np.arange(COUNT) >= 44)
    path = save(tmp_path, log({"time": written(form, times=times)}))
    assert_reads(path, times)
    assert open_video(path).fps == 8


@pytest.mark.parametrize(("restart", "header"), [(0.3, False), (95.0, True)])
def test_time_continues_over_a_restart(tmp_path, restart, header):
    lines = log({"time_s": np.append(TIMES[:40] + 100 * header, TIMES[40:] - TIMES[40] + restart + 8 * header)})
    assert_reads(save(tmp_path, lines[:41] + lines[:header] + lines[41:]), tolerance=0.03)


def test_the_end_of_summer_time(tmp_path):
    assert_reads(save(tmp_path, log({"time": written("%F %T.%f", times=TIMES - 3600 * (TIMES > 3))})))


@pytest.mark.parametrize("stray", [TIMES[38], 0.01])
def test_a_step_back_is_refused_where_it_is(tmp_path, stray):
    lines = log({"time_s": [*TIMES[:40], stray, *TIMES[41:]]})
    with pytest.raises(InputError, match="line 42: the clock goes back"):
        read(save(tmp_path, lines))
    assert_reads(save(tmp_path, lines), TIMES[:40], PIXELS[:40], end=39)


@pytest.mark.parametrize("padding", ["", "\0" * 900])
@pytest.mark.parametrize("kept", [1, 9, 200, -4])
def test_a_cut_last_line(tmp_path, kept, padding):
    lines = log()
    path = save(tmp_path, "\n".join([*lines[:-1], (lines[-1].rpartition(",")[0] + ",24.25")[:kept]]) + padding)
    assert_reads(path, TIMES[:-1], PIXELS[:-1], damage=r"log\.csv, line 61: .*truncated.*frame 59")
    assert_reads(path, TIMES[:-1], PIXELS[:-1], end=58)
    assert len(frame_times(path)) == COUNT


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda line: line[:90], "cells, where other rows have 65"),
        (lambda line: line + line, "129 cells"),
        (lambda line: line + "x", "in column 65 is not a number"),
        (lambda line: "#DIV/0!" + line[line.index(",") :], "the time in column 1 cannot be read"),
        (lambda line: "?" + line, "the time in column 1 cannot be read"),
    ],
)
def test_a_broken_row_costs_one_frame_and_moves_no_other(tmp_path, spoil, cause):
    lines = log()
    path = save(tmp_path, [*lines[:31], spoil(lines[31]), *lines[32:]])
    assert_reads(path, np.delete(TIMES, 30), np.delete(PIXELS, 30, 0), damage=f"line 32: .*{cause}.*frame 30")
    assert_reads(path, TIMES[31:], PIXELS[31:], start=31)


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["path,label,actor", "a.avi,walk,1"], "not the log of a thermal array"),
        (log()[:1], "no frames"),
        (log({"time": range(COUNT)}), r"column 1 \('time'\).*time_ms"),
        (log({"time": CLOCKS["millis"]}), "time_ms"),
        (log({"time": TIMES * 1000.1}), "time_ms"),
        (log({"Zeit": TIMES}), "time_s"),
        (log({"time": written("%d/%m/%Y %H:%M")}), "HH:MM:SS"),
        (log({"time_s": CLOCKS["millis"]}), "frames a second"),
        (log({"time_ms": range(COUNT)}), "frames a second"),
        (log({"time_s": TIMES[::-1]}), "run backwards"),
        (log({"time_s": [5] * COUNT}), "hardly change"),
        (log({"time_s": np.minimum(TIMES, TIMES[20])}), "line 22: the clock stands still"),
        (log({"ms": CLOCKS["millis"]}, header=False), "add a header"),
        (log({"ambient": AMBIENT}, header=False), "add a header"),
        (log(pixels=PIXELS[:, 1:], header=False), "add a header"),
        (log(pixels=np.tile(PIXELS, 2), names=[f"P{n}" for n in range(128)]), "numbers 128 columns"),
        (log(names=[*NAMES, "Ta"]), "names 66 columns, but the rows have 65"),
    ],
)
def test_what_cannot_be_told_is_refused(tmp_path, lines, message):
    with pytest.raises(InputError, match=rf"log\.csv.*{message}") as caught:
        read(save(tmp_path, lines))
    assert not isinstance(caught.value, Damaged)


def test_memory_does_not_grow_with_length(tmp_path, monkeypatch):
    monkeypatch.setattr(log_rows, "text_blocks", partial(log_text.text_blocks, size=1 << 15))
    row, peaks = log({})[1], []
    for count in (600, 4000):
        path = save(tmp_path, [f"{number / 10},{row}" for number in range(count)])
        tracemalloc.start()
        assert sum(len(block.times) for block in open_video(path).picture_blocks()) == count
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.5 * peaks[0]


def test_a_small_person_is_plain_to_see_after_the_warm_up(tmp_path):
    frames = np.random.default_rng(3).normal(24, 0.1, (COUNT, 8, 8))
    frames[:, 0, 0] = 80  # a stuck pixel
    frames[20:, 3, 3:5] += [2, 1]
    frames[:12] *= np.linspace(0.1, 0.95, 12)[:, None, None]
    greys = np.array(list(open_video(save(tmp_path, log(pixels=frames.reshape(COUNT, 64)))).frames()))[20:]
    assert np.median(greys) < 50 and 100 < greys[:, 3, 4].mean() < 170 and greys[:, 3, 3].mean() > 220
