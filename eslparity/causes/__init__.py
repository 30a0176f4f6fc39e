"""Why an answer differs from R's: refit under named conventions, and name one only if it gives the same numbers."""

from eslparity.causes.codes import FIXES, Cause
from eslparity.causes.diagnosis import explain
from eslparity.causes.observed import agreement, observable, observable_comparisons

__all__ = ["FIXES", "Cause", "agreement", "explain", "observable", "observable_comparisons"]
