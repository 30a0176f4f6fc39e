"""The models from a formula as an R user types it, and a pandas frame. `predict` takes a frame."""

from eslparity.formula.fitting import glm, lda, lm, model_matrix, qda
from eslparity.formula.selection import pcr, plsr, regsubsets

__all__ = ["glm", "lda", "lm", "model_matrix", "pcr", "plsr", "qda", "regsubsets"]
