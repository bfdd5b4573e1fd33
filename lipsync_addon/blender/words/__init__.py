"""A line's words on scene frames: to read, to retime, and to show as markers or subtitles."""
