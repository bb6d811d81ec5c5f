"""Web pages, crawls and feeds."""
