"""What news databases export, and the Word files that they come in."""
