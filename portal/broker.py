from functools import cache

from django.conf import settings
from redis import Redis
from redis.backoff import NoBackoff
from redis.retry import Retry


@cache
def redis() -> Redis:
    """A client for requests, which cannot wait long. One retry replaces a stale connection."""
    patience = {"socket_timeout": 1, "socket_connect_timeout": 1, "retry": Retry(NoBackoff(), 1)}
    client: Redis = Redis.from_url(settings.REDIS_URL, **patience)
    return client
