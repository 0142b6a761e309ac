"""A wave on disk: its file, freeze, closure and revisions, and the checks on them."""
