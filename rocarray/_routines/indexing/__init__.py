"""Elements that are picked by arrays of indices or by masks."""
