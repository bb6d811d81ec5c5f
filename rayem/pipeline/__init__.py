"""The jobs, written against an executor that need not be Ray."""
