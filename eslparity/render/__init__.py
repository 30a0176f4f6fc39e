"""Reports for people: terminal, HTML and figures."""
