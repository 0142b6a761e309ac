"""Arrays in, results out: pure, seeded and free of I/O. Import from the modules."""
