"""Where the shipped packs, checkpoints and systems are."""

from pathlib import Path

# A wheel carries them inside this package, and a checkout beside it.
_PACKAGE = Path(__file__).resolve().parent
FIXTURES = (_PACKAGE if (_PACKAGE / "fixtures").is_dir() else _PACKAGE.parent) / "fixtures"
BUILT_IN_PACK = "town"
