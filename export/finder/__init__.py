"""From folders of labelled pictures to a model folder."""
