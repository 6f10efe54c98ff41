"""A video file, a frame folder, a stack or a sensor's log → a stream of grey frames with their times."""

from jsrda.video.boxes import read_boxes
from jsrda.video.clip import Video, frame_times, open_video, source_files
from jsrda.video.source import Damaged, PictureBlock, TimedFrame
from jsrda.video.writer import write_video

__all__ = [
    "Damaged",
    "PictureBlock",
    "TimedFrame",
    "Video",
    "frame_times",
    "open_video",
    "read_boxes",
    "source_files",
    "write_video",
]
