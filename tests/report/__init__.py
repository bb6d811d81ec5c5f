"""The tests of the pages share one browser."""
