"""The layers. Each holds parameters and settings, and leaves the arithmetic to a function of `nn.functional`."""
