"""Files and Python objects to claims. `reading.read_claims` names the steps in their order."""
