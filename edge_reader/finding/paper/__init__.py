"""What only the published method and the other blob sources need."""
