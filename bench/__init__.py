"""Speed and memory targets: `make bench`."""
