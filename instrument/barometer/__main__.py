"""`python -m barometer`."""

from barometer.cli import main

main(prog_name="barometer")
