"""What the user touches: operators, panels and their translations."""
