"""The models from a formula as an R user types it, and a pandas frame. `predict` takes a frame."""

from eslparity.formula.fitting import glm, glm_nb, lda, lm, model_matrix, multinom, qda
from eslparity.formula.selection import pcr, plsr, regsubsets

__all__ = ["glm", "glm_nb", "lda", "lm", "model_matrix", "multinom", "pcr", "plsr", "qda", "regsubsets"]
