"""Other tools' formats, one module each, as rows or attempts."""
