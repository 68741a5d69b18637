"""Amounts in English text, as intervals with a dimension."""
