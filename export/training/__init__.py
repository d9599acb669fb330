"""What the finder and the recogniser share in training: checkpoints, the optimiser and 8-bit export."""
