"""The portal's settings, on a data folder that is thrown away."""

import atexit
import os
import shutil
import tempfile

import platformdirs

for _name in ("DATABASE_URL", "REDIS_URL", "PORTAL_URL", "PORTAL_RUNTIME"):
    os.environ.pop(_name, None)
os.environ["PORTAL_DATA_DIR"] = tempfile.mkdtemp(prefix="portal-tests-")
atexit.register(shutil.rmtree, os.environ["PORTAL_DATA_DIR"], ignore_errors=True)
# Converted models are known by their digest, so test runs can share them.
os.environ.setdefault("PORTAL_MODELS_DIR", platformdirs.user_cache_dir("dialogue-portal-tests"))

from portal.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
