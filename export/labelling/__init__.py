"""Labels photos for training: with models where they are sure, and with a person for the rest."""
