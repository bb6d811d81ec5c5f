"""The one way from records to a table of trees."""
