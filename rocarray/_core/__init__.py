"""The layers beneath the public namespaces. Nothing here is public."""
