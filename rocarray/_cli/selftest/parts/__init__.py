"""The checks. Each module is one part, and each of its functions named `check_*` raises if it finds a fault."""
