"""Finding, reporting and editing which controls show each viseme."""
