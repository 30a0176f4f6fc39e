"""Statistical learning in Python, checked against R, closed forms and properties."""
