"""Everything that needs `bpy`. Importing this package itself does not."""
