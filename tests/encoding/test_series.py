"""The series encoder against its definition."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline

from jsrda import Bridge
from jsrda.encoding import Series
from jsrda.encoding.convolutions import resampled
from jsrda.errors import InputError
from jsrda.features.columns import Columns, columns_of
from jsrda.store.cache import Cache

PLAIN = columns_of("plain", 4)
TIMED = Columns("timed", 5, {"first": slice(0, 1), "rest": slice(1, 4)}, {"time": 4})


def walks(count=12, seed=0):
    random = np.random.default_rng(seed)
    return [random.normal(size=(random.integers(1, 70), 4)).cumsum(axis=0).astype(np.float32) for _ in range(count)]


def flipped(rows):
    return rows[:, [1, 0, 2, 3]] * np.float32([1, 1, -1, 1])


def plain_resampled(values, times, steps):
    each = -(-len(values) // steps)
    points = np.linspace(times[0], times[-1], steps * each)
    return np.array([np.interp(points, times, column).reshape(steps, each).mean(axis=1) for column in values.T])


def plain_pooled(encoder, clip):
    series = plain_resampled(clip, np.linspace(0, 1, len(clip)), encoder.steps)
    series = np.clip((series - encoder.levels_[:, None]) * encoder.gains_[:, None], -5, 5)
    found = []
    for channels, weights, taps, dilation, bias in zip(*encoder.kernels_, encoder.biases_, strict=True):
        places = np.clip(np.arange(encoder.steps)[:, None] + dilation * np.arange(-2, 3), 0, encoder.steps - 1)
        response = (weights @ series[channels])[places] @ taps
        late = np.linspace(-1, 1, encoder.steps) * np.maximum(response - bias, 0)
        found.append([(response > bias).mean(), response.max(), response.min(), late.mean()])
    return np.array(found).T.ravel()


@given(st.integers(1, 200), st.integers(2, 40), st.integers(0, 100))
def test_resampling_interpolates_and_averages(count, steps, seed):
    random = np.random.default_rng(seed)
    values, times = random.normal(size=(count, 3)).astype(np.float32), np.cumsum(0.5 + random.random(count))
    times = (times / times[-1]).astype(np.float32)
    np.testing.assert_allclose(resampled(values, times, steps), plain_resampled(values, times, steps), atol=2e-3)


@pytest.mark.parametrize("steps", [5, 32])
def test_a_vector_follows_the_definition(steps):
    encoder = Series(kernels=60, steps=steps).fit(walks(), columns=PLAIN)
    for clip in walks(3, seed=1):
        scores = (plain_pooled(encoder, clip) - encoder.centre_) * encoder.scales_
        squashed = np.tanh(1.5 * scores / np.sqrt(np.mean(scores**2)))
        np.testing.assert_allclose(encoder.encode([clip]), squashed / np.linalg.norm(squashed), atol=1e-4)


def test_the_pooled_values_are_standardised_on_the_training_clips():
    clips = [clip for clip in walks(40) if len(clip) > 1]
    encoder = Series(kernels=30).fit(clips, columns=PLAIN)
    scores = np.array([(plain_pooled(encoder, clip) - encoder.centre_) * encoder.scales_ for clip in clips])[:, 30:]
    np.testing.assert_allclose(scores.mean(axis=0), 0, atol=1e-3)
    np.testing.assert_allclose(scores.std(axis=0), 1, atol=1e-3)


@given(st.integers(0, 100))
def test_units_and_offsets_of_the_channels_do_not_matter(seed):
    random, clips = np.random.default_rng(seed), walks(30)
    gains = 10 ** random.uniform(-3, 3, 4)
    changed = [(clip + 3) * gains for clip in clips]
    first, second = (Series(kernels=50).fit_transform(each, columns=PLAIN) for each in (clips, changed))
    assert (first * second).sum(axis=1).min() > 0.99


def test_rows_are_placed_by_their_time():
    def clip(times):
        return np.column_stack([*(np.sin(turns * times) for turns in (1, 3, 5, 7)), times])

    encoder = Series(kernels=100).fit(
        [clip(np.linspace(0, 1, 30)) * [k, -k, k, 1, 1] for k in (-2, 0.3, 2)], None, TIMED
    )
    even, uneven = clip(np.linspace(0, 1, 32)), clip(np.linspace(0, 1, 32) ** 2)
    misplaced = np.column_stack([uneven[:, :4], even[:, 4]])
    vectors = encoder.transform([even, uneven, misplaced])
    assert vectors[0] @ vectors[1] > 0.95 and vectors[0] @ vectors[2] < 0.8


def test_a_stored_encoder_keeps_its_mirror(tmp_path):
    encoder = Series(kernels=40, mirror=1).fit(walks(), columns=replace(PLAIN, name="sides", mirror=flipped))
    Cache(tmp_path).store("encoders", "key", encoder)
    clip, restored = walks(1, seed=2)[0], Cache(tmp_path).load("encoders", "key")
    np.testing.assert_array_equal(restored.encode([clip[:3], clip[3:]]), encoder.encode([clip]))
    np.testing.assert_allclose(restored.encode([flipped(clip)]), encoder.encode([clip]), atol=1e-6)
    one_sided = Series(kernels=40, mirror=0).fit(walks(), columns=replace(PLAIN, name="sides", mirror=flipped))
    assert one_sided.encode([flipped(clip)]) @ one_sided.encode([clip]) < 0.9


def test_it_tells_an_order_from_its_reverse():
    random = np.random.default_rng(0)
    ups = [np.linspace(0, 1, n)[:, None] + 0.2 * random.normal(size=(n, 3)) for n in random.integers(8, 60, 24)]
    clips, labels = ups[:12] + [clip[::-1] for clip in ups[12:]], np.repeat(["up", "down"], 12)
    assert cross_val_score(make_pipeline(Series(kernels=200), Bridge()), clips, labels, cv=3).min() == 1


def test_degenerate_clips():
    encoder = Series(kernels=10).fit([np.ones((5, 4)), np.ones((1, 4)), np.empty((0, 4))], columns=PLAIN)
    assert not encoder.transform([np.full((3, 4), 7.0), np.empty((0, 4))]).any()
    with pytest.raises(InputError, match="no plain"):
        Series().fit([np.empty((0, 4))], columns=PLAIN)
    with pytest.raises(InputError, match="NaN"):
        encoder.encode([np.full((3, 4), np.nan)])
