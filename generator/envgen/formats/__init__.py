"""One reader for each file format that several packages meet. None of them runs a file's code."""
