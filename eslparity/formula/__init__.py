"""lm, glm, lda and qda from a formula as an R user types it, and a pandas frame. `predict` takes a frame."""

from eslparity.formula.fitting import glm, lda, lm, qda

__all__ = ["glm", "lda", "lm", "qda"]
