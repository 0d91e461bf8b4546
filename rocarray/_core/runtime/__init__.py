"""Devices, streams, events, memory and the kernel cache, written once above the drivers."""
