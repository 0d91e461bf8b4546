"""Records operations, cuts the record into groups, and launches one kernel for each group."""
