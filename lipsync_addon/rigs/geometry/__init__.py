"""Finding lips, jaws and eyelids on a mesh, and solving for the controls that move them. All is numpy."""
