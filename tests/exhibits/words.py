import html
import re

from support.browser import unpacked


def words(file):
    """A page's text, as one line."""
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", unpacked(file))).split())
