"""Holds a submission against an answer key, as a pure function of the two traces. docs/answer-key.md has the method.

results -> matching -> pairing -> parting -> grading
"""
