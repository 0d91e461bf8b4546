"""`rocarray doctor`: what is installed, whether it works, and the remedy if it does not."""
