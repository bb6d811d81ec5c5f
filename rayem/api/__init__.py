"""What programs, commands and job files call."""
