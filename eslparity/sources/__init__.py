"""Who can answer a case: our models, live and recorded R, exact arithmetic, peers, a user's estimator."""
