"""Local and S3 locations, and what the jobs keep there."""
