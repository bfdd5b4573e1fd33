"""What Transcribe and Find Speakers store on a line. All lines of one strip hold the same."""

from __future__ import annotations

from bpy.props import StringProperty

LINE_FIELDS = ("turns", "turns_sound_hash", "doubts")


class LineSpeech:
    turns: StringProperty()  # type: ignore[valid-type]  # JSON of `AnalysisSettings.turns`
    turns_sound_hash: StringProperty()  # type: ignore[valid-type]  # of the audio in which they were found
    doubts: StringProperty()  # type: ignore[valid-type]  # JSON of `AnalysisSettings.doubts`
