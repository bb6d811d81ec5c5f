"""Trees and training runs, drawn for people."""
