"""Files and Python objects to claims."""
