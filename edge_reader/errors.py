"""The package's exceptions. Each message names the cause, and is fit to show to a user as it is."""


class EdgeReaderError(Exception):
    """The base of every error that edge-reader raises on purpose."""


class PictureError(EdgeReaderError):
    """A picture is missing, broken, too large or not a picture."""


class SettingsError(EdgeReaderError):
    """An option or a setting has a value that cannot be used."""


class GlossaryError(SettingsError):
    """A glossary file is missing or cannot be understood."""


class ModelError(EdgeReaderError):
    """A model folder is incomplete, or does not fit this version."""


class LabelError(EdgeReaderError):
    """A label file cannot be understood."""


class OutputError(EdgeReaderError):
    """A result cannot be written."""


class ReaderError(EdgeReaderError):
    """A text reader, or a part that it needs, is missing or unusable."""


class CameraError(EdgeReaderError):
    """A camera, video or stream cannot be opened."""


class JournalError(EdgeReaderError):
    """The journal cannot be opened, read or written."""
