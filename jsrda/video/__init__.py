"""A video file, a frame folder or a stack of frames → a stream of grey frames."""

from jsrda.video.boxes import read_boxes
from jsrda.video.clip import Video, open_video, source_files
from jsrda.video.writer import write_video

__all__ = ["Video", "open_video", "read_boxes", "source_files", "write_video"]
