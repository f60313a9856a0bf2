"""The one settings file. The environment drives it; docs/deployment.md lists the variables."""

import json
import os
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import dj_database_url
import platformdirs
from django.core.exceptions import ImproperlyConfigured

from dialogue_engine import __version__
from dialogue_engine.shipped import FIXTURES
from portal.secret import secret_key

env = os.environ.get

# A wheel carries templates and static files inside this package; a checkout beside it.
_PACKAGE = Path(__file__).resolve().parent
_ASSETS = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent

VERSION = __version__
FIXTURES_DIR = FIXTURES
DATA_DIR = Path(env("PORTAL_DATA_DIR") or platformdirs.user_data_dir("dialogue-portal"))
DATA_DIR = DATA_DIR.expanduser().resolve()
MODELS_DIR = Path(env("PORTAL_MODELS_DIR") or DATA_DIR / "models")
BACKBONES_DIR = Path(os.environ["PORTAL_BACKBONES_DIR"]) if env("PORTAL_BACKBONES_DIR") else None
CORPUS_MIRROR = env("PORTAL_CORPUS_MIRROR", "").rstrip("/")
MODEL_RUNTIME: Any = env("PORTAL_RUNTIME", "auto")
if MODEL_RUNTIME not in ("auto", "onnxruntime", "transformers"):
    raise ImproperlyConfigured("PORTAL_RUNTIME must be auto, onnxruntime or transformers")

REDIS_URL = env("REDIS_URL", "")
EMBEDDED = not REDIS_URL
if REDIS_URL and not env("DATABASE_URL"):
    raise ImproperlyConfigured("REDIS_URL needs DATABASE_URL too: separate workers use PostgreSQL")

DEBUG = False
SECRET_KEY = env("PORTAL_SECRET_KEY") or secret_key(DATA_DIR)

# The address that people type, where that is not loopback.
PORTAL_URL = env("PORTAL_URL", "").rstrip("/")
_public = urlsplit(PORTAL_URL)
if PORTAL_URL and (_public.scheme not in ("http", "https") or not _public.hostname or _public.path):
    raise ImproperlyConfigured("PORTAL_URL must look like https://portal.example.org")
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *filter(None, [_public.hostname])]
CSRF_TRUSTED_ORIGINS = [PORTAL_URL] if PORTAL_URL else []
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = _public.scheme == "https"
SECURE_HSTS_SECONDS = 365 * 24 * 3600 if _public.scheme == "https" else 0
if _public.scheme == "https":
    SECURE_SSL_REDIRECT, SECURE_REDIRECT_EXEMPT = True, ["^(healthz|readyz|metrics)$"]
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
# HSTS for subdomains, and preloading, would bind hosts that are not the portal's to bind.
SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]
if not env("PORTAL_RATE_LIMIT", "1").isdecimal():
    raise ImproperlyConfigured("PORTAL_RATE_LIMIT must be a number of messages a minute")
RATE_LIMIT = int(env("PORTAL_RATE_LIMIT", "1200"))
METRICS_TOKEN = env("PORTAL_METRICS_TOKEN", "")
# A visitor's cookie, their only key to their conversations, lasts as long.
SESSION_COOKIE_AGE = 365 * 24 * 3600

INSTALLED_APPS = [
    "portal",
    "evaluation.people",
    "evaluation.catalog",
    "evaluation.runs",
    "evaluation.conversations",
    "evaluation.annotation",
    "evaluation.training",
    "evaluation.studies",
    "evaluation.gates",
    "evaluation.judging",
    # The admin's modules load with the URLs, so commands start without them.
    "django.contrib.admin.apps.SimpleAdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "axes",
    "django_htmx",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "servestatic.middleware.ServeStaticMiddleware",
    "portal.middleware.Guards",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "portal.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]
STATIC_URL = "/static/"
STATICFILES_DIRS = [_ASSETS / "static"]
SERVESTATIC_USE_FINDERS = True

# What hosts share besides the database and the broker: the checkpoints that they have trained.
try:
    _storage = json.loads(env("PORTAL_STORAGE") or "null")
except ValueError as error:
    raise ImproperlyConfigured(f"PORTAL_STORAGE must be JSON: {error}") from None
if _storage and not (isinstance(_storage, dict) and isinstance(_storage.get("BACKEND"), str)):
    raise ImproperlyConfigured('PORTAL_STORAGE must look like {"BACKEND": "...", "OPTIONS": {}}')
STORAGES = {
    "default": _storage or {"BACKEND": "django.core.files.storage.FileSystemStorage"},
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
MEDIA_ROOT = Path(env("PORTAL_STORAGE_DIR") or DATA_DIR / "storage")

# Readers take paths, so even a small upload goes to disk.
FILE_UPLOAD_HANDLERS = ["django.core.files.uploadhandler.TemporaryFileUploadHandler"]

DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
DATABASES: dict[str, Any]
if env("DATABASE_URL"):
    if urlsplit(os.environ["DATABASE_URL"]).scheme not in ("postgres", "postgresql"):
        raise ImproperlyConfigured("DATABASE_URL must start with postgresql://")
    DATABASES = {"default": dj_database_url.config(conn_max_age=0)}
    DATABASES["default"].setdefault("OPTIONS", {})["pool"] = {
        "min_size": 1,
        "max_size": 12,
        "timeout": 10,
    }
    DATABASES["default"]["CONN_HEALTH_CHECKS"] = True
else:
    DATABASES = {
        "default": {
            "ENGINE": "django.db.backends.sqlite3",
            "NAME": DATA_DIR / "portal.sqlite3",
            "CONN_MAX_AGE": None,
            "OPTIONS": {
                "transaction_mode": "IMMEDIATE",
                "timeout": 60,
                "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL",
            },
        }
    }

CHANNEL_LAYERS: dict[str, Any] = {"default": {"BACKEND": "channels.layers.InMemoryChannelLayer"}}
CELERY_BROKER_URL = REDIS_URL or "memory://localhost/"
# The memory broker is polled; Redis hands a task to another worker if its own falls silent.
CELERY_BROKER_TRANSPORT_OPTIONS = (
    {"polling_interval": 0.005} if EMBEDDED else {"visibility_timeout": 300}
)
CELERY_TASK_ACKS_LATE = not EMBEDDED
CELERY_TASK_IGNORE_RESULT = True
# A solo worker takes one task at a time anyway. With a limit, a task that ends while Redis is away
# is never acknowledged, and keeps the worker's one place for good.
CELERY_WORKER_PREFETCH_MULTIPLIER = 1 if EMBEDDED else 0
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
if REDIS_URL:
    CHANNEL_LAYERS["default"] = {
        "BACKEND": "channels_redis.core.RedisChannelLayer",
        # The layer waits 5 s for a message at a time, and must not be timed out meanwhile.
        "CONFIG": {"hosts": [{"address": REDIS_URL, "socket_timeout": 15}]},
    }

AUTHENTICATION_BACKENDS = [
    "axes.backends.AxesStandaloneBackend",
    "django.contrib.auth.backends.ModelBackend",
]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "NumericPassword")
]
AXES_FAILURE_LIMIT = 8
AXES_COOLOFF_TIME = 0.25  # hours
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_RESET_ON_SUCCESS = True
AXES_ENABLE_ADMIN = False
AXES_VERBOSE = False
AXES_LOCKOUT_TEMPLATE = "accounts/locked.html"
LOGIN_URL = "login"
LOGIN_REDIRECT_URL = LOGOUT_REDIRECT_URL = "/"

LANGUAGE_CODE = "en-gb"
TIME_ZONE = "UTC"
USE_I18N = False

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "{asctime} {levelname} {name}: {message}", "style": "{"}},
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {"django": {"level": "WARNING"}, "django.request": {"level": "ERROR"}},
}
