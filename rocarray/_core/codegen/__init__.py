"""Kernel descriptions in, C++ source text out. Nothing here touches a device."""
