"""One model on one table, by R, by us and by Python's libraries, with the cause of each difference."""
