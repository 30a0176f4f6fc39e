"""Follows a script's own arithmetic. Slips cannot be listed, but right values can: docs/numbers.md has the method."""
