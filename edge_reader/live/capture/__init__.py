"""Frames in and out: cameras, video files, streams and recording."""
