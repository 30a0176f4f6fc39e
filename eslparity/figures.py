"""Figures. Each function draws on the matplotlib axis that it is given, and returns it."""

from eslparity.render.plots import course, error_against_k, independence_against_lda, median_distance, mixture

__all__ = ["course", "error_against_k", "independence_against_lda", "median_distance", "mixture"]
