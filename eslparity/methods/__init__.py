"""The models as the commands see them: their traits, quantities, and tolerances that follow conditioning."""
