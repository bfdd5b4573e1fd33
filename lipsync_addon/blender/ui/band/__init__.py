"""The band in the Timeline and the Graph Editor: the waveform, words, cues and beats of the lines in view.

`contents` turns a line into items on frames, `layout` puts those in view on pixels, `drawing` paints them,
and `operators` edits the item under the mouse.
"""
