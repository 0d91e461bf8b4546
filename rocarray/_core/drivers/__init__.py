"""One small interface to each kind of device, and the discovery of its libraries."""
