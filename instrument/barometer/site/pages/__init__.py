"""Each study's pages, in a module named after the study."""
