"""The companion studies, each with its pages, and the blind judging that they share."""
