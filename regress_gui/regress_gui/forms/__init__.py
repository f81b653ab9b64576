"""Forms generated from the JSON schema of a set of parameters."""
