"""The catalog's cases, closed forms and laws, answered by a user's estimator."""
