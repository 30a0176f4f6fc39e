"""Every tolerance of the engine. docs/differences.md explains them."""

import sys
from statistics import NormalDist

EPSILON = sys.float_info.epsilon
ALL_DIGITS = 16.0
UNDERFLOW = sys.float_info.min / EPSILON

ROUNDING = 1e-11
"""Relative difference allowed between two direct computations of a well-conditioned number."""

APPROXIMATION = 1e-6
"""The same where one side integrates, searches, or iterates to a stopping rule of its own."""

GROWTH = 100 * EPSILON
"""Backward error granted to a stable algorithm. Times the condition number, it bounds the forward error."""

MEANINGFUL = 1e-3
"""A larger relative difference never passes on conditioning alone. At best it is excused."""

TIE = 1e-5
"""Classes whose scores differ by less than this share of the best score are tied, as in R's max.col."""

NEXT_SWEEP = 10.0
"""Coordinate descent stops when its last sweep gained less than a threshold. The next may gain this multiple of it."""

WOBBLE_TRIALS = 12
WOBBLE_FACTOR = 10.0
"""A difference is excused within this multiple of how far the reference moves when inputs move a last bit."""

FALSE_ALARM = 1e-7
"""Chance that one element of a statistical check fails although both sides are right."""

STANDARD_ERRORS = NormalDist().inv_cdf(1 - FALSE_ALARM / 2)
