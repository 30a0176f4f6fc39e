"""A Python script or notebook, held against its original in R, or the other way round.

runner      runs it in a process of its own, and reports what it prints
estimators  what the runner notes of a fit by scikit-learn or statsmodels
tracing     makes steps of what the runner sent
grading     which answers are reproduced, and why the others are not
"""
