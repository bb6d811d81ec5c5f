"""All that exists only for what earlier releases stored.

Each module upgrades one kind of stored thing as it is opened, so that the rest of rayem knows only
today's format. Formats 1 and 2 were stored by version 0.1, and format 3 by version 0.2.
"""
