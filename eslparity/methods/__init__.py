"""The methods that several front ends share: their quantities, and tolerances that follow conditioning."""
