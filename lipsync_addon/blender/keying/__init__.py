"""From poses to F-curves, among the animator's own."""
