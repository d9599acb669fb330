"""A result as a table, JSON, labels or an overlay. Import the module of the format that you need."""
