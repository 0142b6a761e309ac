"""Anyone's table of answers or raw replies, as the sheets that the barometer analyses."""
