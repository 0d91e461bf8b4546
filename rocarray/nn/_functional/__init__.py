"""The functions of `nn.functional` that are made of array operations, and so fuse with their neighbours."""
