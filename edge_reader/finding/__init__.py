"""From a picture to its lines of text. pipeline.py shows the stages in order."""
