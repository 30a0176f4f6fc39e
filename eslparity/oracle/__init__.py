"""R as the oracle of a user's test suite: its answers, their recordings, and the assertion that compares them."""
