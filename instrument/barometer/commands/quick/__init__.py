"""`ask` and `diff`: an ordinary wave, written from a command line, and its answer in brief."""
