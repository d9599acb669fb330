"""A sign at the press of a button, told aloud, for a camera in the hand."""
