"""The geometry of Make Mouth, in numpy: finding lips on a mesh, and shaping them into visemes.

Most of it works in mouth space. Its origin is between the mouth's corners, x runs to the character's left,
y into the head and z up. Lengths are millimetres of a head whose mouth is 50 mm wide, whatever its real size.
"""
