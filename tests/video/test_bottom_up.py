"""Some decoders and filters give a picture's rows from the bottom up in memory."""

from fractions import Fraction

import av
import numpy as np
from av.filter import Graph

from jsrda.video.decoding import Converter


def test_such_a_frame_is_reduced_like_any_other():
    ramp = np.broadcast_to(np.linspace(20, 230, 96, dtype=np.uint8)[:, None, None], (96, 128, 3))
    upright, flipped = (
        av.VideoFrame.from_ndarray(rows.copy(), "rgb24").reformat(format="yuv420p") for rows in (ramp, ramp[::-1])
    )
    graph = Graph()
    source = graph.add_buffer(width=128, height=96, format=flipped.format, time_base=Fraction(1))
    graph.link_nodes(source, graph.add("vflip"), graph.add("buffersink")).vpush(flipped)
    bottom_up = graph.vpull()
    assert bottom_up.planes[0].line_size < 0
    ours, expected = (Converter(frame, grey_size=(32, 24))(frame) for frame in (bottom_up, upright))
    np.testing.assert_allclose(ours.astype(int), expected, atol=3)
