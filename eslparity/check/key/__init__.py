"""Holds a submission against an answer key, as a pure function of the two traces. docs/answer-key.md has the method.

results     what each run gives
matching    whether two results are the same number
fits        how two fits differ
stages      how two results differ: in the fit, the predicted rows, the cut or the score
pairing     which result was meant as which answer
parting     the line at which two runs first part
grading     the verdict on each answer
"""
